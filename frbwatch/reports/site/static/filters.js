// What a reader types into a table's boxes, as tests of a cell or of a position. A text that cannot be read gives null.
const filters = (() => {
  const NUMBER = /([+-]?)(\d[\d,]*\.?\d*|\.\d+)(e[+-]?\d+)?(?::(\d+\.?\d*))?(?::(\d+\.?\d*))?\s*([%°′'″"]?)/;
  const WHOLE_NUMBER = new RegExp(`^${NUMBER.source}$`);
  const DATE = /^\d{4}(-\d\d(-\d\d( \d\d(:\d\d){0,2})?)?)?$/;
  const RADIANS = Math.PI / 180;

  const plain = (text) => text.toLowerCase().replaceAll("−", "-").replace(/(^|[.<>=!|] ?)–(?=\d)/g, "$1-").replace(/frb[ _]+/g, "frb").replace(/\s+/g, " ").trim();
  const withMarks = (text) => text.replace(/ ?deg(rees?)?\b/g, "°").replace(/ ?arcmin\b/g, "′").replace(/ ?arcsec\b/g, "″");

  // The first in a text. 01:30 is 1.5, 30″ is 0.5′, and 4% is 4.
  function numberIn(text, pattern = NUMBER) {
    const [, sign, digits, power = "", minutes = 0, seconds = 0, unit] = pattern.exec(plain(text)) ?? [];
    if (!digits) return null;
    const isUnder = pattern === NUMBER && text.startsWith("<");
    const size = (Number(digits.replaceAll(",", "") + power) + minutes / 60 + seconds / 3600) * (isUnder ? 0.999 : 1);
    return ((sign === "-" ? -1 : 1) * size) / (unit === "″" || unit === '"' ? 60 : 1);
  }

  // A decimal comma is refused, since 1,500 would be either.
  const typedNumber = (text) => (/,(?!\d{3}(\D|$))|^[+-]?0,/.test(text) ? null : numberIn(text, WHOLE_NUMBER));

  function typedDate(text) {
    const date = text.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3").replaceAll("/", "-").replace("t", " ");
    return DATE.test(date) ? date : null;
  }

  // How a cell lies from a bound: below 0, 0 or above. A date is compared only as far as it was typed.
  function against(text, kind) {
    const bound = kind === "date" ? typedDate(text) : typedNumber(text);
    if (bound === null) return null;
    if (kind !== "date") return (cell) => (cell.number === null ? NaN : cell.number - bound);
    return (cell) => (/^\d{4}/.test(cell.text) ? cell.text.slice(0, bound.length).localeCompare(bound, "en") : NaN);
  }

  const SIGNS = { ">=": (x) => x >= 0, "<=": (x) => x <= 0, ">": (x) => x > 0, "<": (x) => x < 0, "=": (x) => x === 0 };

  function ofQuantity(text, kind) {
    const bounds = text.split(/(?<=[\d%°′″])\s*(?:,|&|and)?\s*(?=[<>≥≤])/);
    if (bounds.length > 1) {
      const tests = bounds.map((each) => ofQuantity(each, kind));
      return tests.includes(null) ? null : (cell) => tests.every((test) => test(cell));
    }
    if (/\d\+$/.test(text)) return ofQuantity(`>=${text.slice(0, -1)}`, kind);
    const range = /^(.*?)\s*(?:\.\.+|–| to | - )\s*(.*)$/.exec(text) ?? (kind !== "date" && /^([\d.,]+)-([\d.,]+)$/.exec(text));
    if (range) {
      const [low, high] = range.slice(1).map((end) => (end ? against(end, kind) : () => 0));
      if (!low || !high) return null;
      const isReversed = range[1] && range[2] && !(kind === "date" && range[1].startsWith(range[2])) && low({ text: range[2], number: typedNumber(range[2]) }) < 0;
      if (!isReversed) return (cell) => low(cell) >= 0 && high(cell) <= 0;
      return kind === "ra" ? (cell) => low(cell) >= 0 || high(cell) <= 0 : (cell) => high(cell) >= 0 && low(cell) <= 0;
    }
    const [, sign, rest] = /^(>=|<=|>|<|=)?\s*(.*)$/.exec(text.replace("≥", ">=").replace("≤", "<="));
    const from = against(rest, kind);
    if (!from) return sign || /\d/.test(rest) ? null : (cell) => cell.text.includes(rest);
    if (sign || kind === "date") return (cell) => SIGNS[sign ?? "="](from(cell));
    // 349 finds 349.3, and 01:58 that minute.
    const step = 10 ** -(/\.(\d+)/.exec(rest)?.[1].length ?? 0) * 10 ** (/e([+-]?\d+)/.exec(rest)?.[1] ?? 0);
    const width = step / 60 ** (rest.split(":").length - 1) / (/[″"]/.test(rest) ? 60 : 1);
    return (cell) => {
      const beyond = (rest.startsWith("-") ? -1 : 1) * from(cell);
      return beyond > -1e-9 * width && beyond < width * (1 - 1e-9);
    };
  }

  // With a colon or an h it is hours, and over 24 it is degrees. Otherwise it is as the column shows it.
  function ofRightAscension(text) {
    const numbers = text.match(/\d+(\.\d+)?/g) ?? [];
    const isMixed = /\d[:h]/.test(text) && (text.includes("°") || text.match(/(?<![\d:hm]|\d\.)\d+/g).some((each) => each > 24));
    if (isMixed) return null;
    const test = ofQuantity(text.replace(/(\d)[hm](?=\d)/g, "$1:").replace(/(\d)[hms]\b/g, "$1"), "ra");
    const inOwnUnit = (cell) => {
      const isShownInHours = cell.text.includes(":");
      const isHours = /\d[:h]/.test(text) || (isShownInHours && !text.includes("°") && numbers.every((each) => each <= 24));
      return { ...cell, number: cell.number && cell.number * 15 ** (isShownInHours - isHours) };
    };
    return test && ((cell) => test(inOwnUnit(cell)));
  }

  // `kind` is "num", "ra", "date" or "text". A cell has its plain `text`, and the `number` in it.
  function ofColumn(typed, kind) {
    const text = plain(typed);
    if (text.startsWith("!")) {
      const test = ofColumn(text.slice(1), kind);
      return test && ((cell) => !test(cell));
    }
    if (text.includes("|")) {
      const tests = text.split("|").filter((each) => each.trim()).map((each) => ofColumn(each, kind));
      return tests.includes(null) ? null : (cell) => tests.some((test) => test(cell));
    }
    if (text === "" || text === "*") return (cell) => cell.text !== "";
    if (kind === "ra") return ofRightAscension(withMarks(text));
    if (kind === "num" && text.includes("%")) {
      const test = ofQuantity(text, kind);
      return test && ((cell) => test(cell.text.includes("%") ? cell : { ...cell, number: cell.number && 100 * cell.number }));
    }
    if (kind !== "text") return ofQuantity(withMarks(text), kind);
    return text.startsWith("=") ? (cell) => `${cell.text} `.startsWith(`${text.slice(1).trim()} `) : (cell) => cell.text.includes(text);
  }

  function ofWords(typed) {
    const words = plain(typed).split(/[\s,;]+/);
    return (text) => words.every((word) => text.includes(word));
  }

  // RA is in degrees, or in hours if it has parts. The radius is in degrees, or ends in ′ or ″.
  function ofCone(...typed) {
    const [first, second, radiusText] = typed.map(plain).map(withMarks);
    // Both may have been pasted into the first box.
    const [raText, decText] = second ? [first, second] : (/^(.+?)[\s,]*([+-].+)$/.exec(first) ?? /^([^\s,]+)[\s,]+(\S+)$/.exec(first) ?? []).slice(1);
    if (!decText || /^[^m]*s$/.test(decText)) return null;
    const inParts = (text) => text.replace(/[hdms°′'″"\s]+/g, ":").replace(/:$/, "");
    const [ra, dec] = [raText, decText].map((text) => typedNumber(inParts(text)));
    const radius = typedNumber(radiusText);
    const raDeg = ra * (/h/.test(raText) || (inParts(raText).includes(":") && !/[d°]/.test(raText)) ? 15 : 1);
    if (ra === null || dec === null || !(raDeg >= 0 && raDeg <= 360 && Math.abs(dec) <= 90 && radius > 0)) return null;
    const reach = Math.min(radius / (/[′'″"]/.test(radiusText) ? 60 : 1), 180);
    const haversine = (degrees) => Math.sin((degrees * RADIANS) / 2) ** 2;
    return (otherRa, otherDec) =>
      otherRa !== null &&
      otherDec !== null &&
      haversine(otherDec - dec) + Math.cos(dec * RADIANS) * Math.cos(otherDec * RADIANS) * haversine(otherRa - raDeg) <= haversine(reach);
  }

  return { plain, numberIn, ofColumn, ofWords, ofCone };
})();
