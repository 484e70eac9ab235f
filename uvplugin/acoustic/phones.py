"""Lists the phone set, ARPAbet without stress, in the order of the phone network's columns."""

PHONES = (
    "-", "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F", "G",
    "HH", "IH", "IY", "JH", "K", "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH", "T", "TH",
    "UH", "UW", "V", "W", "Y", "Z", "ZH",
)  # fmt: skip
PHONE_IDS = {name: column for column, name in enumerate(PHONES)}
NO_PHONE = 0  # blank in the CTC head, silence in the frame head

Pronunciation = tuple[int, ...]
