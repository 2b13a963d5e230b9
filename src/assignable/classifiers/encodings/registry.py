"""The encodings that a classifier's `encoding` setting can name. A new one takes a line here."""

from assignable.classifiers.encodings.base import Encoding
from assignable.classifiers.encodings.recurrence import Recurrence
from assignable.classifiers.encodings.scatter import Scatter
from assignable.classifiers.encodings.series import T2, CovarianceMeans, Values
from assignable.classifiers.encodings.signed import Signed
from assignable.errors import one_of

ENCODINGS: dict[str, Encoding] = {
    "values": Values(),
    "t2": T2(),
    "recurrence": Recurrence(),
    "signed": Signed(),
    "covariance": CovarianceMeans(),
    "scatter": Scatter(),
}


def named_encoding(name: str) -> Encoding:
    return ENCODINGS[one_of(ENCODINGS, name, "encoding")]
