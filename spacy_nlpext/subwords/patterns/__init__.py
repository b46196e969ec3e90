"""Regular expressions of pre-tokenizers and normalizers, compiled into tables for the kernels."""
