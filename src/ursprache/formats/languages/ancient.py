"""When the well-known ancient languages were spoken."""

import re

from ursprache.core.languages import Languages
from ursprache.core.words import listing

# By Glottocode, in years before 2000: round figures for the middle of the period that grammars describe.
YEARS_AGO = {
    "akka1240": 3700,  # Akkadian
    "anci1242": 2400,  # Ancient Greek
    "anci1244": 2700,  # Ancient Hebrew
    "aves1237": 2800,  # Avestan
    "chur1257": 1050,  # Old Church Slavic
    "clas1249": 1500,  # Classical Armenian
    "clas1250": 450,  # Classical Nahuatl
    "clas1252": 1500,  # Classical Syriac
    "clas1254": 1000,  # Classical Tibetan
    "clas1259": 1200,  # Classical Arabic
    "copt1239": 1500,  # Coptic
    "corn1251": 450,  # Cornish
    "cune1239": 3400,  # Cuneiform Luwian
    "egyp1246": 3900,  # Ancient Egyptian
    "elam1244": 3000,  # Elamite
    "etru1241": 2400,  # Etruscan
    "geez1241": 1500,  # Geez
    "goth1244": 1650,  # Gothic
    "hatt1246": 3700,  # Hattic
    "hier1240": 2900,  # Hieroglyphic Luwian
    "hitt1242": 3400,  # Hittite
    "hurr1240": 3400,  # Hurrian
    "lati1261": 2050,  # Latin
    "lite1248": 2200,  # Classical Chinese
    "lyci1241": 2400,  # Lycian
    "midd1317": 650,  # Middle English
    "midd1343": 800,  # Middle High German
    "midd1344": 1300,  # Middle Chinese
    "midd1351": 700,  # Middle Mongol
    "oldc1244": 2700,  # Old Chinese
    "olde1238": 1050,  # Old English
    "oldf1239": 850,  # Old French
    "oldg1234": 1300,  # Old Georgian
    "oldh1241": 1150,  # Old High German
    "oldi1245": 1200,  # Old Irish
    "oldj1239": 1250,  # Old Japanese
    "oldk1249": 1100,  # Old Khmer
    "oldm1242": 950,  # Old Mon
    "oldm1243": 1300,  # Old Malay
    "oldn1244": 800,  # Old Norse
    "oldn1245": 1000,  # Old Nubian
    "oldp1254": 2450,  # Old Persian
    "oldu1238": 1200,  # Old Turkic
    "osca1245": 2200,  # Oscan
    "pali1273": 2200,  # Pali
    "phoe1239": 2700,  # Phoenician
    "prus1238": 450,  # Old Prussian
    "sans1269": 3000,  # Sanskrit
    "sogd1245": 1300,  # Sogdian
    "sume1241": 4200,  # Sumerian
    "tang1334": 850,  # Tangut
    "tokh1242": 1250,  # Tocharian A
    "tokh1243": 1350,  # Tocharian B
    "ugar1238": 3300,  # Ugaritic
    "umbr1253": 2200,  # Umbrian
    "urar1245": 2750,  # Urartian
}

# How the names of past stages begin, and the ancient languages and clades that have no such name.
_HISTORICAL = re.compile(
    r"(Old|Ancient|Classical|Biblical|Koine|Medieval|Vedic|Imperial|Epigraphic|Early|Late)[ _]"
    r"|Middle[ _](?!Watut|Clarence|Atlas)"
    r"|(Anatolian|Sabellic|Sabaic|East Semitic|Tokharian|Saka|Mycenaean Greek|Bactrian|Parthian|Pahlavi"
    r"|Khwarezmian|Median|(\w+ )?Gaulish|Celtiberian|Lepontic|Galatian|Faliscan|Venetic|Messapic|Phrygian"
    r"|Thracian|Punic|Moabite|Meroitic|Iberian|Kitan|Jurchen|Chagatai|Gandhari|\w+ Prakrit|Polabian"
    r"|Minaean|Qatabanian|Amorite|Numidian|Dacian|Raetic|Lusitanian|Bolgarian|Older Runic|Aghwan|Zhangzhung"
    r"|Burma Pyu|Mozarabic|Samaritan|.*\(ca\. .*)$"
)


def undated_notes(languages: Languages) -> list[str]:
    """Name the languages of the past that have no date, and so count as spoken today."""
    undated = [
        name
        for name, lineage, years in zip(languages.name, languages.lineage, languages.years_ago, strict=True)
        # A clade such as Middle Sepik says nothing of when its members were spoken.
        if not years and (_HISTORICAL.match(name) or any(map(_HISTORICAL.fullmatch, lineage)))
    ]
    if not undated:
        return []
    return [
        f"These seem to be languages of the past, but have no date and count as spoken today: {listing(undated, 40)}. "
        "A years_ago column dates them, and --exclude leaves them out."
    ]
