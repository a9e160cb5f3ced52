"""Another value is an error, and another spelling is not."""

from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refrain.acting.verify.values import holds, mentions
from refrain.surfaces.control_state import Locale


def months(names):
    return tuple(tuple(each.split("/")) for each in names.split())


UNKNOWN = Locale()
US = Locale(".", "mdy", today="2027-03-03")
UK = Locale(".", "dmy")
GERMAN_MONTHS = "Januar Februar März/Mär. April Mai Juni Juli August September Oktober November Dezember"
DE = Locale(",", "dmy", months(GERMAN_MONTHS), ("Donnerstag", "Do.", "um", "Uhr"))
SPANISH_MONTHS = "enero febrero marzo/mar abril mayo/may junio julio agosto septiembre octubre noviembre diciembre"
ES = Locale(",", "dmy", months(SPANISH_MONTHS), ("martes", "mar", " de "))
ZH = Locale(".", "ymd", (), ("年", "月", "日", "星期四"), ("上午",), ("下午",))

RESPELLED = {
    UNKNOWN: [
        ("5550100", "555-0100"), ("4111 1111", "41111111"), ("4111111111111111", "4111 1111 1111 1111"), ("555", "(555) ___-____"),
        ("5550100123", "+1 (555) 010-0123"), ("555.010.0123", "(555) 010-0123"), ("+1 555 010 0123", "(555) 010-0123"),
        ("030 1234567", "+49 30 1234567"), ("0049301234567", "+49 30 1234567"), ("+49 30 1234567", "030 1234567"),
        ("de89370400440532013000", "DE89 3704 0044 0532 0130 00"), ("12345678909", "123.456.789-09"), ("123.456.789-09", "12345678909"),
        ("ab12", "AB12"), ("straße", "STRASSE"), ("a\r\nb", "a\nb"), ('say "hi"', "say “hi”"), ("", "(___) ___"), ("12-03-04", "120304"),
        ("1234.5", "$1,234.50"), ("1234.5", "1.234,50 €"), ("1250,50", "1,250.50"), ("1500", "1.500"), ("42", "000042"), ("12", "12 kg"),
        ("1250.5", "CHF 1’250.50"), ("1250", "1.250,-"), ("5 EUR", "5,00 €"), ("-5", "(5.00)"), ("12", "12.00 %"), ("-1250.5", "-R$ 1.250,50"),
        ("-1250.5", "\u061c-١٬٢٥٠٫٥٠ ج.م."), ("2027-03-04 14:30", "4.3.2027 14.30"), ("2027-03-04", "4/3/2570"),
        ("01022027", "01/02/2027"), ("1/12/2027", "01/12/2027"), ("2027-03-04", "4 March 2027"), ("2027-03-04", "04/03/2027"),
        ("2027-03-04 14:30", "2027-03-04T14:30"), ("14:30", "2:30 PM"), ("930", "09:30"), ("9", "9:00 a.m."), ("14:30:00", "14:30"),
        ("4000", "4000 Sales"), ("DE", "DE - Germany"), ("kay@example.com", "Kay Lee <kay@example.com>"),
        ("example.com", "https://example.com/"), ("123456789", "***-**-6789"),
    ],
    US: [
        ("2027-03-04", "03/04/2027"), ("2027-03-04", "Thu, Mar 4th, 2027"), ("2027-03-04", "3/4/27"), ("2027-03-04", "4 March"),
        ("2027-03-25", "25/03/2027"), ("2027-03-04", "04.03.2027"), ("3/4/2027", "March 4, 2027"), ("tomorrow", "03/04/2027"),
        ("2027-03", "March 2027"), ("2027-03", "03/2027"), ("2027-03-04", "2027-03-04 00:00"), ("2027-09-04", "04-Sept-27"),
        ("20270304", "03/04/2027"), ("2027-03-01 to 2027-03-31", "Mar 1, 2027 - Mar 31, 2027"), ("1500", "1,500"), ("1,500", "1500.00"),
    ],
    UK: [("2027-03-04", "04/03/2027"), ("04/03/2027", "4 Mar 2027")],
    DE: [
        ("2027-03-04", "04.03.2027"), ("4.3.27", "Donnerstag, 4. März 2027"), ("040327", "04.03.2027"), ("2027-03-04", "4. Mrz 2027"),
        ("4.3.", "04.03.2027"), ("14:30", "14:30 Uhr"), ("1250.5", "1.250,50 €"), ("1500", "1.500"), ("1.500", "1.500,00"),
    ],
    ES: [("2027-05-04", "mar, 4 may 2027"), ("2027-03-04", "4 de marzo de 2027"), ("2027-03-04", "4 mar 2027")],
    ZH: [("2027-03-04", "2027年3月4日星期四"), ("14:30", "下午2:30"), ("2027-03-04", "2027/03/04"), ("1250", "¥1,250.00"), ("1250", "1,250元")],
}  # fmt: skip
CHANGED = {
    UNKNOWN: [
        ("x", ""), ("100", "100k"), ("5", "5M"),
        ("Kay", "Kayla Smith"), ("Ann Lee", "Anna Leeds"), ("Kay", "Kay Smith"), ("Acme", "Acme (Europe)"), ("O'Neil", "ONeil"),
        ("hi 🙂", "hi"), ("007", "7"), ("A-1", "A-12"), ("INV-1", "INV-1-2"), ("1.11.1.1", "11.1.1.1"), ("Room 1.2", "Room 12"), ("12a", "12"),
        ("12.50", "1250"), ("1234", "12.34"), ("-5", "5"), ("5", "-5"), ("-1,250.00", "1,250.00"), ("1250,50", "125,050"), ("1250,50", "125050"),
        ("1.250", "1,250"), ("12.345", "12.35"), ("500", "99"), ("1.5 kg", "15 kg"), ("5 kg", "5 g"), ("$5", "5 €"), ("0,5", "05"), ("12", "12 - 14"),
        ("1250", "1250,50"), ("0125", "01.25"), ("+49 30 1234567", "301234567"), ("+44 301234567", "+49 301234567"), ("123456789", "***-**-6780"),
        ("1/12/2027", "11/22/027"), ("2027-02-30", "2 March 2027"), ("2027-02-30", "2027-03-02"), ("2027-03-04", "2027-04-03"),
        ("03/04/2027", "04/03/2027"), ("2027-03-04", "2026-03-04"), ("2027-03-04", "20/27/0304"), ("2027-13-01", "2028-01-01"),
        ("14:30", "2:30 AM"), ("14:37", "14:30"), ("2027-03-04 14:30", "2027-03-04"), ("2027-03-04", "March 2027"), ("2027-03-04", "Invalid date"),
        ("2027-03-04 14:30", "4.3.2027 14.00"), ("1250.5", "-R$ 1.250,50"), ("Order 1-2-2027", "Bill 1-2-2027"),
    ],
    US: [("2027-03-04", "04/03/2027"), ("04.03.2027", "April 3, 2027"), ("1500", "1.500"), ("1.500", "1500"), ("tomorrow", "03/05/2027")],
    UK: [("2027-03-04", "03/04/2027"), ("04/03/2027", "3 April 2027")],
    DE: [("2027-03-04", "03.04.2027"), ("2027-03-04", "4. Mai 2027"), ("1500", "1,500"), ("1,500", "1500"), ("12.5", "125,00")],
    ES: [("2027-03-04", "mar, 4 may 2027")],
    ZH: [("2027-03-04", "2027年4月3日"), ("14:30", "上午2:30")],
}  # fmt: skip


@pytest.mark.parametrize(("cases", "same"), [(RESPELLED, True), (CHANGED, False)], ids=["respelled", "changed"])
def test_a_page_may_respell_a_value_but_not_change_it(cases, same):
    assert [pair for locale, pairs in cases.items() for pair in pairs if holds(*pair, locale) is not same] == []


@given(st.text("abc123", min_size=2, max_size=12), st.data())
def test_a_cut_value_never_holds(value, data):
    assert holds(value, value) and not holds(value, value[: data.draw(st.integers(0, len(value) - 1))])


DAYS = st.dates(date(2000, 1, 1), date(2060, 1, 1))
FORMATS = [
    (US, "%m/%d/%Y"),
    (US, "%b %d, %Y"),
    (US, "%m/%d/%y"),
    (UK, "%d/%m/%Y"),
    (DE, "%d.%m.%y"),
    (ZH, "%Y年%m月%d日"),
]


@given(DAYS, st.integers(-400, 400), st.sampled_from(FORMATS))
def test_a_date_holds_in_the_pages_form_and_no_other_day_does(day, days_off, form):
    locale, pattern = form
    assert holds(day.isoformat(), day.strftime(pattern), locale)
    assert holds(day.isoformat(), (day + timedelta(days_off)).strftime(pattern), locale) is (days_off == 0)


@given(st.integers(-(10**9), 10**9), st.sampled_from([1, -1, 10, 100, 1000]), st.sampled_from([US, DE]), st.booleans())
def test_an_amount_holds_in_the_pages_form_and_no_multiple_does(cents, factor, locale, typed_with_comma):
    amount = Decimal(cents).scaleb(-2)
    typed = str(amount).replace(".", "," if typed_with_comma else ".")
    shown = f"{amount * factor + 0:,.2f} €".translate(str.maketrans(".,", ",.") if locale is DE else {})
    assert holds(typed, shown, locale) is (amount * factor == amount)


@given(st.text("0123456789 .,:-/+()apmT年²٣*€", max_size=14), st.text("0123456789 .,:-/+()apmT年²٣*€", max_size=14))
def test_no_text_breaks_the_comparison(wanted, shown):
    assert {holds(wanted, shown, locale) for locale in (UNKNOWN, US, ZH)} <= {True, False}
    assert holds(wanted, wanted)


def test_a_mention_is_of_whole_words():
    assert mentions("To: Kay ×", "kay") and mentions("城市上海", "上海")
    assert not mentions("Kayla Smith ×", "Kay") and not mentions("anything", "")
