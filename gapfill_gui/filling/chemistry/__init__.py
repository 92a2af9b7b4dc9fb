"""The chemistry of a sample that nobody declared: how likely it is, and what shows it.

`sample.infer_chemistry` weighs `gap_masses` and `counts` into `rates.Rates`, from which
`variants.ModificationPrior` gives each fill its modified forms.
"""
