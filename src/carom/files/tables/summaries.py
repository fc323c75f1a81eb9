"""Finds the rows that are about other rows: titles, and those such as `Total` and `Average` that sum them up."""

import polars as pl

from carom.files.tables.grid import FAULT

SUMMARY = "it sums up the rows above it"
_MOSTLY = 0.7
_LABEL_COLUMNS = ("0", "1", "2", "3")
_SAYS_MEAN = r"(?i)\b(?:averages?|avg|mean)\b"
_MEAN = r"(?i)^\s*(?:(?:grand )?totals?|sum|averages?|avg|mean|median)[.:]?\s*$"
_SPREAD = r"(?i)^\s*(?:(?:std?\.?|standard)[ _]?dev\w*|dev|deviation|sd|std|consistency)[.:]?\s*$"


def with_summaries_marked(frame: pl.DataFrame, *, last: bool) -> pl.DataFrame:
    """Gives them a FAULT. `last` says that the frame ends the table.

    Such a word may also be the name of a shot. It is not if it closes the table, if a mean is followed by a spread,
    if it stands below a number, if its row lacks a label that the row above has, or if its numbers are the means.
    """
    texts = {column.name: column for column in frame[:, 2:] if column.dtype == pl.String}
    # Digits sort before letters, and a column's greatest cell is far quicker to find than a word in it.
    wordy = [name for name, cells in texts.items() if str(cells.str.strip_chars_start().max() or "") >= "A"]
    if not (wordy := [name for name in wordy if texts[name].str.contains(f"{_SAYS_MEAN}|{_MEAN}|{_SPREAD}").any()]):
        return frame
    labels = [pl.col(name) for name in wordy if name in _LABEL_COLUMNS]
    said, mean, spread = (
        pl.any_horizontal(False, *(label.str.contains(words) for label in labels)).fill_null(False)
        for words in (_SAYS_MEAN, _MEAN, _SPREAD)
    )
    gaps = (pl.col(key).is_null() & pl.col(key).shift().is_not_null() for key in _LABEL_COLUMNS if key in texts)
    numbers = pl.col(texts).str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
    above, block = pl.when(~(said | spread)).then(numbers), said.cum_sum(reverse=True)
    near = (numbers - above.mean().over(block)).abs() < above.std().over(block) / 4
    summary = pl.any_horizontal(
        said & (pl.mean_horizontal(pl.when(above.std().over(block) > 0).then(near)) > _MOSTLY),
        mean & pl.any_horizontal(spread.shift(-1), *gaps),
        spread & mean.shift(),
        *(cell.str.contains(_MEAN) & cell.shift().str.contains(r"^[\d\W]+$") for cell in map(pl.col, wordy)),
    )
    if last:
        summary |= (mean | spread).cast(pl.Int8).cum_min(reverse=True).cast(pl.Boolean) & ~(mean | spread).all()
    return frame.with_columns(pl.when(summary).then(pl.lit(SUMMARY)).otherwise(FAULT).alias(FAULT))


def titles(cells: pl.DataFrame) -> pl.Series:
    """The text of each row that is a title or a comment, such as `7 Iron` or `# Throw 2`. Null for any other."""
    texts = cells.select(pl.col(pl.String).str.strip_chars().replace("", None))
    if texts.width < max(cells.width, 2):
        return pl.repeat(None, cells.height, dtype=pl.String, eager=True)
    alone = pl.first().str.contains(r"\pL") & (pl.sum_horizontal(pl.all().is_not_null()) == 1)
    comment = pl.first().str.contains(r"^[#%] ?\pL[^/!?]*$")  # Unlike a spreadsheet's #N/A or #REF!.
    text = pl.concat_str(pl.all(), separator=" ", ignore_nulls=True).str.strip_chars_start("#% ")
    return texts.select(pl.when(alone | comment).then(text)).to_series()
