"""As much of the protocol buffer encoding as the faulty provider needs."""

from typing import Any


def encode(*fields: tuple[int, int | str | bytes]) -> bytes:
    """Returns a message made of pairs of a field's number and its value."""
    message = b""
    for number, value in fields:
        if isinstance(value, int):
            message += varint(number << 3) + varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            message += varint(number << 3 | 2) + varint(len(data)) + data
    return message


def decode(message: bytes) -> dict[int, Any]:
    """Returns the fields by number. Of a repeated field, the last value is kept."""
    fields: dict[int, Any] = {}
    while message:
        tag, message = split_varint(message)
        value, message = split_varint(message)
        if tag & 7 == 0:
            fields[tag >> 3] = value
        elif tag & 7 == 2:
            fields[tag >> 3], message = message[:value], message[value:]
        else:
            raise ValueError(f"wire type {tag & 7} is not supported")
    return fields


def varint(number: int) -> bytes:
    if number < 0x80:
        return bytes([number])
    return bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def split_varint(data: bytes) -> tuple[int, bytes]:
    number = 0
    for index, byte in enumerate(data):
        number |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return number, data[index + 1 :]
    raise ValueError("the message is cut short")
