// A browser cannot seek in audio from a server that has no byte ranges, such as Python's http.server.
// It can in a copy that it holds itself.

const WHOLE_FILE = 200;
let lastCopy;

async function seekableSource(address) {
  if (!new URL(address, location.href).protocol.startsWith("http")) return address;
  try {
    const response = await fetch(address, { headers: { Range: "bytes=0-0" } });
    if (response.status !== WHOLE_FILE) return address;
    return await response.blob();
  } catch {
    return address; // the audio element reports what is wrong
  }
}

function setSource(audio, source) {
  if (lastCopy) URL.revokeObjectURL(lastCopy);
  lastCopy = source instanceof Blob ? URL.createObjectURL(source) : null;
  audio.src = lastCopy ?? source;
}
