from assignable.charts.registry import CHARTS, chart_class

OF_COUNTS = [kind for kind in CHARTS if chart_class(kind).reads == "counts"]
OF_MEASUREMENTS = [kind for kind in CHARTS if kind not in OF_COUNTS]
