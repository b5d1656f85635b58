"""The adapter process and the scripted world around it: a case goes in, a transcript comes out."""
