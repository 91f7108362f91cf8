"""The untrusted methods. A fault here can cost an answer, but cannot make one wrong."""
