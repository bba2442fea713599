"""Scoring replies: the checks, the judges, their stored verdicts and the figures."""
