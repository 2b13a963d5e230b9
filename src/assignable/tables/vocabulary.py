"""What the heading of a column says of its role. The words are those of `names.words`."""

from assignable.tables.names import words


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These name a point in time, whatever stands under them.
CALENDAR = _set("date datetime timestamp stamp year datum zeitstempel jahr fecha annee ano 日期 日付")
# These may also name a duration that was measured, so the values must run one way.
CLOCK = _set(
    "time ts epoch unix elapsed month week day days hour hours minute minutes second seconds period quarter "
    "zeit uhrzeit tag woche monat temps heure jour tiempo tempo hora dia 时间 時間 時刻 время"
)
TIME_UNIT = _set("s ms sec min h utc")
SUBGROUP = _set(
    "subgroup sample group subgrp stichprobe untergruppe gruppe echantillon muestra subgrupo amostra campione"
)
REPEAT = _set("obs observation rep replicate repeat piece sample")
SUMMARY = _set(
    "mean average avg xbar mittelwert range r spannweite s sd std stdev stddev sum total min max median"
)
BATCH = _set("batch lot charge lote")
NUMBERING = _set("no nr num number # id index idx code nummer numero name")
PART = _set("part piece item serial sn unit wafer cell specimen shot cycle teil barcode sample")
GROUP = _set(
    "machine line station cavity product article sku recipe variant nest spindle mould mold lane chamber "
    "fixture maschine linie artikel produkt kavitat"
)
IDENTIFIER = (
    (SUBGROUP | BATCH | NUMBERING | GROUP | PART) - _set("charge no id number name unit cell cycle shot")
) | _set(
    "row record obs observation seq sequence step counter run trial replicate order job operator inspector "
    "shift phase window 序号 编号 番号"
)
LABEL = _set("label class flag anomaly changepoint outlier fault alarm status state mode category")
# What follows from a measurement is no cause of its level.
VERDICT = (LABEL - _set("state mode category")) | _set(
    "result ok nok pass passed fail grade verdict judgement quality"
)

TAG = _set(
    "tag tagname varname variable var metric parameter param characteristic feature field signal channel "
    "sensor measurement measure attribute property quantity merkmal kanal messgroße messstelle"
)
# The likeliest first, for a file that has several.
_VALUE = (
    "value val varvalue reading wert messwert valeur valor actual measured result measurement "
    "mean average avg"
)
VALUE = tuple(_VALUE.split())
QUALITY = _set("quality validity qualitat status")

DEFECTIVES = _set(
    "defective defectives reject rejects rejected scrap scrapped nonconforming failed fails bad nok ng "
    "ausschuss fehlerhaft nio"
)
DEFECTS = _set("defects nonconformities flaws failures errors fehler")
LOOKED_AT = _set("inspected checked tested sampled samplesize opportunities gepruft prufmenge")
SIZE = LOOKED_AT | _set("produced lotsize batchsize")
MAYBE_SIZE = _set("size n total units parts pieces quantity qty area menge")
HOW_MANY = _set("no nr num number # n of count qty quantity total units parts pieces items anzahl")


def core(name: str, without: frozenset[str] = NUMBERING) -> str:
    """'Cavity No.' gives 'cavity', and 'Tag Name' 'tag'."""
    parts = words(name)
    return "".join([word for word in parts if word not in without] or parts)


def noun(name: str) -> str:
    """'Defects per batch' counts defects, and 'batch weight' is a weight."""
    parts = words(name)
    return parts[-1] if parts and "per" not in parts else ""


def names_a_date(name: str) -> bool:
    """'Start date' and 'year' do; 'failures per year' and 'units to date' do not."""
    return noun(name) in CALENDAR and "to" not in words(name)
