"""The names of the months in the languages whose dates are read."""

from __future__ import annotations

import functools

# Polish, Czech and Croatian are left out, since they give the same names to different months.
_NAMES = (
    "january february march april may june july august september october november december",
    "januar/jänner februar märz/mrz april mai juni juli august september oktober november dezember",
    "janvier février/fevrier mars avril mai juin juillet août/aout septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart/mrt april mei juni juli augustus september oktober november december",
    "januari februari marts april maj juni juli augusti september oktober november desember",
    "январь/января февраль/февраля марта апрель/апреля май/мая июнь/июня июль/июля августа сентябрь/сентября "
    "октябрь/октября ноябрь/ноября декабрь/декабря",
)


@functools.lru_cache(maxsize=256)
def month_number(word: str) -> int | None:
    """Gives the month that a lower-case name, or at least three letters of it, can only mean."""
    months = {
        number
        for language in _NAMES
        for number, names in enumerate(language.split(), 1)
        if any(name.startswith(word) for name in names.split("/"))
    }
    return months.pop() if len(word) >= 3 and len(months) == 1 else None
