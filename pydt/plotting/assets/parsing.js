// Parsing a form field's text into the encoded value of pl/data/value.pl. The browser's number and
// date inputs are not used: they depend on its locale, and drop commas, offsets and microseconds.

const [SECOND_MICROSECONDS, DAY_SECONDS] = [1_000_000n, 86_400];
const DAY_MICROSECONDS = SECOND_MICROSECONDS * BigInt(DAY_SECONDS);
const LOCALE_DECIMAL_MARK = (0.5).toLocaleString(navigator.language)[1];
const TEMPORAL_FORMATS = { date: "YYYY-MM-DD", time: "hh:mm:ss", timestamp: "YYYY-MM-DD hh:mm:ss" };
const DURATION = /^(?:([+-]?\d+) days?,? ?)?(?:([+-]?)(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?))?$/;
const CLOCK = /(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(Z|UTC|([+-])(\d\d)(?::?(\d\d))?)?/;
const TIMESTAMP = new RegExp(`^(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)(?:[T ]${CLOCK.source})?$`, "i");
const YEAR_LAST_DATE = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b/;
const YEAR_FIRST_REPLACEMENTS = { dmy: "$3-$2-$1", mdy: "$3-$1-$2" };

/** An error whose message tells the user how to correct a field. */
class FieldError extends Error {}

/** Decode a plain numeral. An integer is a BigInt, which compares exactly with a Number. */
function decodeNumber(numeral) {
  const integer = /^(-?\d+)(\.0*)?$/.exec(numeral);
  return integer ? BigInt(integer[1]) : Number(numeral.replace("inf", "Infinity"));
}

/** Return the `value` of an ordered `field`'s text, and its `reading` unless that is obvious. */
function parseFieldText({ type, notation }, rawText) {
  const text = rawText.normalize("NFKC").replace(/[\u2013\u2212]/, "-").trim();
  if (!text) return { value: null };
  if (type in TEMPORAL_FORMATS) return parseTemporal(text, type, notation);
  return (notation.duration && parseDuration(text)) || parseQuantity(text, notation);
}

function parseQuantity(text, { unit = "", decimal }) {
  const [numeral, percentSign] = text.replace(unit.normalize("NFKC"), "").trim().split(/ ?(%)$/);
  const value = parseNumeral(numeral, decimal);
  if (percentSign && Number.isFinite(Number(value))) {
    const [mantissa, exponent] = Number(value).toExponential().split("e");
    return { value: Number(`${mantissa}e${exponent - 2}`) }; // dividing by 100 would round twice
  }
  const mayBeGrouped = [decimal, LOCALE_DECIMAL_MARK].includes(",") && /\.\d{3}$/.test(numeral);
  return { value, reading: (mayBeGrouped || numeral.includes(",")) && String(value) };
}

/** Parse `text` with either decimal mark. If both apply, as to 1,234, `trainingMark` decides. */
function parseNumeral(text, trainingMark) {
  if (/^[+-]?inf(inity)?$/i.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  const [mark, groupMark] = trainingMark === "," ? ",." : ".,";
  const [preferred, other] = [matchNumeral(text, mark), matchNumeral(text, groupMark)];
  if (!preferred && !other) throw new FieldError("Enter a number.");
  // The user's locale may read as a decimal mark what the training file used to group digits.
  const isGroupingKnown = trainingMark && groupMark !== LOCALE_DECIMAL_MARK;
  if (preferred && other && text.includes(groupMark) && !isGroupingKnown) {
    const choices = ["", mark].map((replacement) => text.replace(groupMark, replacement));
    throw new FieldError(`${text} is ambiguous: enter ${choices.join(" or ")}.`);
  }
  return decodeNumber(preferred ?? other);
}

/** Return `text` as a plain numeral if it is a number with the decimal `mark`, or else null. */
function matchNumeral(text, mark) {
  const group = `[${mark === "." ? "," : "."} ']`;
  const integer = `[1-9]\\d{0,2}${group}(?:\\d{2,3}${group})*\\d{3}|\\d*`;
  const pattern = new RegExp(`^(?:\\+|(-))?(${integer})(?:[${mark}](\\d*))?(e[+-]?\\d+)?$`, "i");
  const [, sign = "", digits = "", fraction = "", exponent = ""] = pattern.exec(text) ?? [];
  return digits || fraction ? `${sign}${digits.replace(/\D/g, "")}.${fraction}${exponent}` : null;
}

function parseDuration(text) {
  const [match, days = 0, sign, hours = 0, minutes = 0, seconds = 0] = DURATION.exec(text) ?? [];
  const clock = 60e6 * (60 * hours + Number(minutes)) + Math.round(1e6 * seconds);
  return match && { value: (1e6 * DAY_SECONDS * days + (sign === "-" ? -clock : clock)) / 1e6 };
}

function parseTemporal(text, type, { zone, date_order: dateOrder }) {
  const isoText = text.replace(YEAR_LAST_DATE, YEAR_FIRST_REPLACEMENTS[dateOrder] ?? "$&");
  const match = TIMESTAMP.exec(type === "time" ? `1970-01-01 ${text}` : isoText) ?? [];
  const [year, month, day, ...clock] = match.slice(1, 7).map((n = "0") => n.padStart(2, "0"));
  const [fraction = "", zoneText, sign, offsetHours = 0, offsetMinutes = 0] = match.slice(7);
  const localText = `${year}-${month}-${day}T${clock.join(":")}`;
  const localTime = new Date(`${localText}Z`);
  // A Date accepts February 30 as a day of March.
  if (!localTime.toJSON()?.startsWith(localText) || offsetHours > 23) {
    throw new FieldError(`Enter a valid ${type} as ${TEMPORAL_FORMATS[type]}.`);
  }
  const offset = (sign === "-" ? -60 : 60) * (60 * offsetHours + Number(offsetMinutes));
  if (zone === "required" && !zoneText) {
    throw new FieldError("Add an offset such as +02:00, or Z for UTC.");
  }
  if (zone === "none" && offset) {
    throw new FieldError("Remove the offset: the training values had no time zone.");
  }
  const seconds = localTime / 1000 - offset;
  const microseconds =
    BigInt(seconds) * SECOND_MICROSECONDS + BigInt(fraction.padEnd(6, "0").slice(0, 6));
  const values = {
    date: Math.floor(seconds / DAY_SECONDS),
    time: (microseconds + DAY_MICROSECONDS) % DAY_MICROSECONDS,
    timestamp: microseconds,
  };
  const [utcDate, utcClock] = new Date(1000 * seconds).toJSON().split(/[T.]/);
  const reading = offset && `${type === "time" ? "" : `${utcDate} `}${utcClock} UTC`;
  return { value: values[type], reading };
}
