"""The constants that shape a verdict, each with its reason. One set serves all data.

Sizes are in standard deviations, and evidence is a natural logarithm: 1 more is e times as unlikely by
chance.
"""

# The baseline

WILD, WILD_GAP = 4.0, 1.5
"""An outlier lies this far out, and this many times as far as the next value. A heavy
tail has no such gap."""
MOST_LAGS = 8
"""Enough for an autoregression to stand in for ARMA noise. Slower movement is measured directly."""
LINK = 6.0
"""The chi-square, beyond what the number of pairs gives by chance, at which two
variables count as related."""
USEFUL_RELATION = 0.95
"""A relation that leaves more of a variable's variance than this would only repeat its level."""
FEWEST_STRETCHES = 12
"""A variable whose baseline holds fewer independent stretches has shown no steady level: it wanders."""
LEAST_FREEDOM = 6.0
"""The widest Student's t that doubt about a spread may give. Wider tails would hide any fault."""
MOST_MEAN_DOUBT = 0.5
"""The variance of a wandering variable's mean has no bound; this much keeps its range meaningful."""
ROWS_PER_TAIL_FREEDOM = 6.0
"""n rows cannot rule out tails as heavy as Student's t with 3 + n / 6 degrees of freedom."""
FEWEST_PERIODS, CYCLE_POWER = 3, 30.0
"""A cycle repeats this often, with this many times the power of the noise. Slow noise mimics weaker ones."""
PERSISTENCE_CAUTION = 0.5
"""The standard errors added to a persistence. Too low a value costs alarms; too high a one,
only a little time."""
TAIL_CAUTION, SHARED_TAILS = 0.35, 0.4
"""A tail is taken heavier than all but this share of the plausible ones; other series
count this much each."""
TOP_GAP = 1.2
"""The largest value counts as this many times the next, so that one outlier cannot pass for a heavy tail."""
SKEW_ERRORS, MILD_SKEW = 2.0, 0.15
"""Skew counts beyond this many standard errors and this L-skewness. Milder skew leaves the tails light."""
HARMONIC_POWER = 7.0
"""The power, against the noise's, that earns a harmonic its place in a real cycle: one in 1,000 by chance."""
CONTEXT_GAIN, CONTEXT_ROWS = 0.05, 20
"""A square or a lag must remove this share of held-out error, and this many rows' worth: it
extrapolates badly."""
COUNT_OUTLIER, DISPERSION_CAUTION = 3.8, 0.5
"""A count's normal score beyond which it is left out of the rate, and the standard errors added to the extra
variation. Too little of that turns every large sample into an alarm."""
COUNT_THEORY_ROWS = 100
"""Knowing that a variable is a count tells as much about its spread and its tails as this many rows would."""

# The monitor

WINDOWS = (2, 3, 5, 8, 12, 19, 30, 48, 80)
"""The rows in each moving mean. Wherever a shift began, one of them holds most of its evidence."""
SPREAD_SPANS = (6.0, 24.0)
"""The memories of the mean squared surprises: a fourfold rise shows in the first; a doubling or a
fall in the second."""
WAVE_SPAN = 10.0
"""The memory of the Fourier sums: short enough for 16 frequencies to cover all periods from 2 to 30 rows."""
CLIP = 3.0
"""Averages see values clipped here, so that one wild row is a spike and does not linger."""
MOST_DOUBT = 1.35
"""However short the baseline, its standard deviation is taken to be at most this many times too small."""
SHARES = {
    "average": 12.0,
    "spread": 0.4,
    "calm": 0.05,
    "wave": 0.3,
    "spike": 1.0,
    "first row": 0.25,
    "together": 1.5,
}
"""How false alarms are shared among the terms. Shifts are the commonest fault, and the hardest when small."""
LEVEL_SHARE = 0.04
"""Where a variable has a relation, that shows its faults sooner; its level keeps this share of the alarms."""
RECOVERY = 10.0
"""Evidence that recent rows fit the baseline better than the fault, at which the fault's
evidence is dropped."""
PHASE_MISFIT, PHASE_HEAD_START, PHASE_HOPELESS = 25.0, 12.0, 60.0
"""In chi-square: the most that one row counts against a phase; the lead of the two at which data most often
begins, which one row can overturn; and how far behind a phase is given up, before a fault can revive it."""
MOST_LOST = 0.25
"""A relation is not judged where blanks take more than this share of its surprise: that
would pass for a jump."""
MOST_IN_A_SUM = 9.0
"""No variable adds more than this squared t to the sum over many, since it has tests of its own."""

# Incidents

MAJOR = 2.0
"""A level or relation that has moved this far, or a spread this many times the usual, shows in any plot."""
FAR = 4.5
"""A level that stays this far out has left its baseline's range, however little that
says of slow movement."""
FINEST = 0.01
"""A relation may be tighter than this share of its variable's deviation, but no plot or
gauge would show it."""
FALSE_VERDICTS = 0.02
"""The share of healthy files, of any length, that may be called out of control."""
FEWEST_REPEATS, FEWEST_BLANKS = 6, 20
"""Rows before a gauge is frozen or missing. Fewer happen in sound records; a baseline can raise both."""
STEP = 6.0
"""A jump of this many times the usual ones is a new onset, which chance gives once in 10⁸ rows."""
LEAK = 1 / 3
"""A relation is not blamed when other variables' faults explain this share of its departure."""
HYSTERESIS = 2.5
"""A variable is quiet again once its evidence is this far below the limit, so that one
fault is one incident."""
PATIENCE = 32
"""The most quiet rows that a long fault may have and go on. A brief one is allowed half as many."""
ROWS_BEFORE, ROWS_AFTER = 64, 64
"""The rows on each side of an alarm that are all kept for the fit. Beyond them, a sample is."""
CLEAREST = 6.0
"""No real fault follows its ideal shape to better than this ratio of signal to misfit."""
SUSPECT, MOVED = 0.05, 2.8
"""An alarm also follows the variables with this share of its odds, or this many standard errors out."""
LINGERING = 12
"""The rows that evidence may outlast a step back to normal. If it lasts longer, something is left."""
LEAK_SPAN, CHANCE_SQUARE = 24.0, 1.5
"""Departures are compared over about these rows, as long as evidence lingers, less the
mean square of chance."""
VERDICT_ROWS, VERDICT_DECAY = 10.0, 0.3
"""The share of FALSE_VERDICTS left after n rows is (1 + n / 10)^-0.3: half goes to the first hundred."""
SECOND_FAULT = 8.0
"""The evidence by which two faults must explain a variable better than one: about the rarity of a fault."""
BEFORE_ALARM, AFTER_ALARM, SHARED_ONSET = 24, 1, 0.1
"""A fault joins an incident if it has this chance of having begun within these rows of that one's alarm."""
LATE_ONSET, BRIEF = 0.01, 1 / 15
"""The prior odds that an alarm came before its fault, and that any pattern but a spike is already over."""
SHAPE_BONUS, ODD_ROW = 0.1, 10.0
"""A shape may miss this share of a large fault and still name it. Rows before an onset have
a tail this heavy."""
COMPANION, ALIKE = 0.25, 10.0
"""A variable within chance is named if it has this share of the lead's weight. Its pattern is this many times
likelier to be the lead's."""
CLASSIFIER_DOUBT = 0.05
"""The least that a trained classifier leaves of a pattern's prior: it has not seen faults of every size."""
SUDDEN_ROWS, TIGHT = 4, 0.1
"""Wander takes more rows than this over a third of its way, and breaks no relation this tight."""
MOST_CONFIDENT = 0.99
"""No diagnosis is certain."""
DOUBTFUL = 20
"""An alarm that only just passes the limit is false this many times for each that it is true."""

# A history with no baseline

CUT_PRICE, SHORT_HISTORY = 8.0, 200.0
"""A change must gain ln n + 8 + 200 / n in chi-square. The best of n places gains ln n by chance, and a short
history also leaves its noise's memory in doubt."""
MEMORY_PRICE, SPREAD_PRICE = 1.5, 3.0
"""Cuts make noise seem to have less memory than it has, so each costs this times the logarithm of its rows.
A change of spread costs this much more, since it is rarer and its scores are not quite normal."""
SHORTEST_STAGE, BRIEF_ROWS = 5, 20
"""Fewer rows at another level are outliers. Up to this many are an upset, if the level then comes back."""
WANDER_ROWS, STEADY_STRETCHES = 25, 6
"""A memory of more rows, in a history of fewer such stretches, is no steady level. A correlation of 0.8 gives
9 rows, and 97% of random walks give under 6 stretches."""
PLAIN_TURN = 0.02
"""Where there is no steady level, a change must explain this share of all variation: it shows in any plot."""
