"""The caller's side of SIP, for one outgoing call with G.711. docs/sip-and-webrtc.md says why it is ours."""
