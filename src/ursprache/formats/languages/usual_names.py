"""What people mean by the everyday names of languages that Glottolog calls otherwise."""

from ursprache.core.words import fold

# By ISO 639-3 code. The name of a whole group of languages, such as Arabic, means its standard variety.
_NAMES = {
    "als": "Albanian", "arb": "Arabic, Modern Standard Arabic", "arn": "Mapuche", "ayr": "Aymara",
    "azj": "Azerbaijani, Azeri", "bel": "Byelorussian", "ben": "Bangla", "bos": "Bosnian",
    "chu": "Old Church Slavonic, Old Church Slavic", "cmn": "Chinese, Mandarin",
    "ell": "Greek", "fry": "Frisian, West Frisian", "gaz": "Oromo", "gla": "Scots Gaelic",
    "gle": "Irish Gaelic", "grc": "Ancient Greek, Classical Greek", "gug": "Guarani",
    "hat": "Haitian Creole", "hbs": "Serbo-Croatian", "heb": "Hebrew", "hrv": "Croatian",
    "hye": "Armenian", "ike": "Inuktitut", "ilo": "Ilocano", "ind": "Indonesian",
    "kal": "Greenlandic, West Greenlandic", "khk": "Mongolian, Khalkha", "khm": "Khmer, Cambodian",
    "kir": "Kyrgyz", "kmr": "Kurdish, Kurmanji", "lin": "Lingala", "lkt": "Lakhota",
    "ltz": "Luxembourgish", "lug": "Luganda", "nya": "Chichewa", "ory": "Oriya",
    "oar": "Old Aramaic", "pal": "Middle Persian",
    "oss": "Ossetic, Ossetian", "pan": "Punjabi, Panjabi", "pbu": "Pashto", "peo": "Old Persian",
    "pes": "Persian, Farsi", "plt": "Malagasy", "ron": "Rumanian", "sah": "Yakut", "sin": "Sinhalese",
    "slv": "Slovene", "sme": "North Sami, Northern Sami", "sot": "Sesotho", "srp": "Serbian",
    "ton": "Tongan", "tsn": "Setswana", "txb": "Tocharian B", "uig": "Uyghur", "uzn": "Uzbek",
    "xto": "Tocharian A", "ydd": "Yiddish", "zsm": "Malay",
    # Glottolog calls these the same, but they are short or part of other names, and would raise a doubt.
    "ekk": "Estonian", "ewe": "Ewe", "fin": "Finnish", "glv": "Manx", "hau": "Hausa", "hun": "Hungarian",
    "ibo": "Igbo", "kaz": "Kazakh", "lao": "Lao", "mlt": "Maltese", "npi": "Nepali", "rus": "Russian",
    "tha": "Thai", "urd": "Urdu", "zul": "Zulu",
}  # fmt: skip

ISO_OF_NAME = {fold(name): iso for iso, names in _NAMES.items() for name in names.split(", ")}
