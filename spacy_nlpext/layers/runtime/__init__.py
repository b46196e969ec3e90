"""Running a transformer on ONNX Runtime, with 8-bit weights."""
