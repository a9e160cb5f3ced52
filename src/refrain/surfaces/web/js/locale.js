// Finds out how a field writes numbers and dates: from its own sample, and from what the browser knows of its language.

// A page may declare no language, or its template's. The names of months are then looked for in these too.
const OTHER_LANGUAGES = "de fr es it pt nl pl ru uk cs sv da nb fi hu ro el tr id".split(" ");

/** @type {WeakMap<El, string>} What each field held before it was first typed in. */ const firstValues = new WeakMap();
/** @type {Map<string, ReturnType<typeof learnLanguage>>} */ const languages = new Map();

/** @param {string} language */
function learnLanguage(language) {
  /** @param {Intl.DateTimeFormatOptions} options @param {Date[]} days */
  const partsOf = (options, days) => {
    const format = new Intl.DateTimeFormat(language, { ...options, calendar: "gregory" });
    return days.map((day) => format.formatToParts(day));
  };
  const valuesOf = (/** @type {Intl.DateTimeFormatPart[]} */ parts, /** @type {RegExp} */ type) =>
    [...new Set(parts.filter((part) => type.test(part.type) && /^\P{Nd}*\p{L}\P{Nd}*$/u.test(part.value)).map((part) => part.value))];
  const year = [...Array(12).keys()].map((month) => new Date(2027, month, 1, 15)); // these days fall on every weekday
  /** @type {Intl.DateTimeFormatOptions[]} */
  const forms = [{ dateStyle: "full", timeStyle: "short" }, { weekday: "short", day: "numeric", month: "short", year: "numeric" }, { month: "long" }];
  const written = forms.map((form) => partsOf(form, year));
  const [morning, afternoon] = partsOf({ hour: "numeric", hour12: true }, [new Date(2027, 0, 1, 9), year[0]]);
  const numeric = partsOf({}, [year[0]])[0].filter((part) => /^(day|month|year)$/.test(part.type));
  return {
    decimal_mark: new Intl.NumberFormat(language).format(0.5).includes(",") ? "," : ".",
    date_order: numeric.map((part) => part.type[0]).join(""),
    months: year.map((_, month) => valuesOf(written.flatMap((each) => each[month]), /month/)),
    // A month may be a word and its number.
    words: [...valuesOf([...written.flat(2), ...morning], /weekday|literal/),
      ...written.flatMap(([january]) => january).filter((part) => part.type === "month" && /\d/.test(part.value)).map((part) => part.value)],
    morning: valuesOf(morning, /dayPeriod/),
    afternoon: valuesOf(afternoon, /dayPeriod/),
  };
}

/** @param {string} language */
function languageNamed(language) {
  if (!languages.has(language)) languages.set(language, learnLanguage(language));
  return /** @type {ReturnType<typeof learnLanguage>} */ (languages.get(language));
}

/** The language that the page declares for an element, if the browser knows it. @param {El} el */
function declaredLanguage(el) {
  const tag = attribute(closest(el, "[lang]") ?? el, "lang").replaceAll("_", "-");
  try {
    return Intl.DateTimeFormat.supportedLocalesOf(tag)[0] ?? "";
  } catch {
    return ""; // it is empty, or no language tag
  }
}

/** The order that a pattern such as "TT.MM.JJJJ" or a date such as "25/12/2026" shows. @param {string} sample */
function orderIn(sample) {
  const [, first, second] = /(?<![\p{L}\d])(\p{L}{1,2}|\d\d?)[./-](\p{L}{1,2}|\d\d?)[./-](?:\p{L}|\d){2,4}/u.exec(sample) ?? [];
  if (/^y/i.test(first ?? "")) return "ymd";
  if (/^[mм]+$/i.test(first ?? "") || Number(second) > 12) return "mdy";
  return /^[mм]+$/i.test(second ?? "") || Number(first) > 12 ? "dmy" : "";
}

/** @param {El} el */
function localeOf(el) {
  const declared = declaredLanguage(el), own = languageNamed(declared || navigator.language);
  const samples = [attribute(el, "placeholder"), nameOf(el), firstValues.get(el) ?? ""];
  const hasWords = /\p{L}{3}/u.test(valueOf(el) + typed.get(el)), isEnglish = /^(en|$)/.test(declared);
  const looksLikeADate = [valueOf(el), typed.get(el) ?? ""].every((text) => /\d\D+\d/.test(text) && text.length < 50);
  const known = [own, ...(hasWords && isEnglish && looksLikeADate ? OTHER_LANGUAGES.map(languageNamed) : [])];
  const sampleMark = samples.map((sample) => /^\D{0,4}(?:\d{1,3}[.,' ]?)+?([.,])\d\d?\D{0,4}$/.exec(sample.slice(0, 24))?.[1]).find(Boolean);
  const now = new Date();
  return {
    ...own,
    decimal_mark: sampleMark ?? (declared ? own.decimal_mark : ""),
    date_order: samples.map(orderIn).find(Boolean) ?? own.date_order,
    months: own.months.map((_, month) => known.flatMap((each) => each.months[month])),
    words: known.flatMap((each) => each.words),
    today: new Date(now.getTime() - now.getTimezoneOffset() * 60000).toISOString().slice(0, 10),
  };
}
