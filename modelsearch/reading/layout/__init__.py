"""Where the observations are: titles, header rows, totals and footnotes."""
