"""Turn bytes, however people saved them, into text with one kind of line end."""

import codecs

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE_BYTES = 8192
_NOT_CONTROL = bytes([*range(7, 14), 26, 27, *range(32, 256)])
# Maps what `surrogateescape` makes of a byte that is not UTF-8 to that byte's meaning in Windows-1252.
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)}


def decode(data: bytes) -> str | None:
    """Return the text with every line end as `\\n`, or None for binary data."""
    if wide := _wide_encoding(data):
        text = data.decode(wide, "replace")
    elif _is_binary(data[:_SAMPLE_BYTES]):
        return None
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("utf-8-sig", "surrogateescape").translate(_STRAY_BYTES)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _wide_encoding(data: bytes) -> str | None:
    """Return the name of the UTF-16 or UTF-32 encoding that the data is in, if any."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:_SAMPLE_BYTES]
    if b"\0" in sample and len(data) % 2 == 0:
        # UTF-16 with no mark: in mostly ASCII text every other byte is zero.
        even, odd = sample[::2], sample[1::2]
        for low, high, encoding in (even, odd, "utf-16-le"), (odd, even, "utf-16-be"):
            if high.count(0) > 0.7 * len(high) and not _is_binary(low):
                return encoding
    return None


def _is_binary(sample: bytes) -> bool:
    """Tell whether a sample is full of control characters. Source may hold a few, even a NUL in a string."""
    controls = sample.translate(None, _NOT_CONTROL)
    is_dense = len(controls) * 30 > len(sample) and (b"\0" in controls or len(controls) > 8)
    has_binary_header = sample[:64].count(0) > 8
    # Text in an old encoding is not UTF-8 either, but it has no control characters to speak of.
    is_noise = len(controls) > 8 and sample.decode(errors="replace").count("\ufffd") * 10 > len(sample)
    return is_dense or has_binary_header or is_noise
