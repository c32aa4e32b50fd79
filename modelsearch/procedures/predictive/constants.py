"""Every number of the second search that was chosen, and is no tolerance. docs/second-search.md explains them."""

# What a term must take off n ln SSE. The first is Akaike's. A term that is picked from m of its kind pays ln m more.
STRAIGHT_COST = 2.0
LOG_COST = 3.0
CURVE_COST = 4.0
# The costs are tried at these weights.
WEIGHTS = (0.5, 1.0, 2.0)
# However many the rows, a term must add this share of what the model explains.
LEAST_GAIN = 0.005
# The power of a likelihood where it weighs fits or scales. At 1 it would follow the noise of the folds.
TEMPER = 0.05
# The share of its terms' costs that an equation is charged, beside its distance from the reference.
CHARGE = 0.3
# Near-duplicates stand together only if their difference takes 5% off the RMSE, and far more than chance could.
DUPLICATE_COST = 15.0
DUPLICATE_COST_PER_ROW = 0.1

# The Gaussian process: its share of the reference, the prior variance of curves beside 1 for straight effects,
# and the rows of Nystrom's approximation, which keeps its cost linear in the others.
SMOOTHER_SHARE = 0.35
CURVE_VARIANCE = 0.3
LANDMARKS = 200

# The folds are drawn REPEATS times for a table of up to LANDMARKS rows, and less often for a larger one.
FOLDS = 4
REPEATS = 3
# A fold of a small experiment would lose whole corners of its design, so fewer rows are left out one at a time.
FEW_ROWS = 25
# A larger table is searched on a sample. The equation is fitted to all the rows.
MOST_ROWS = 10_000
# How many predictors, the most promising first, are offered straight, curved and in products.
STRAIGHT = 60
CURVED = 16
PAIRED = 10
# Bends lie between up to this many equal parts of the rows, and a part has at least as many rows.
PARTS = 10
# The fewest rows in a cell of a product. A slope, a bend or a value's own effect needs twice as many.
ROWS_PER_CELL = 2
# How much less skewed than the plain values a logarithm must be to count as the natural form.
SKEW_HANDICAP = 0.5

# Whole numbers may be counts if they come down to this.
LOWEST_COUNT = 10
# A pilot fit stays this near the mean on the link's scale, so that no row loses all its weight.
PILOT_REACH = 5.0
# With fewer events than this for each coefficient, a yes/no response gets Firth's fit (Peduzzi et al., 1996).
EVENTS_PER_COEFFICIENT = 10
