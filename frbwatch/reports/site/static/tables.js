// Every table sorts and downloads. A longer one also filters and picks. All of that lives in the address.
{
  const FIRST_ROWS = 100;
  const ROWS_TO_FILTER = 10;
  const EXAMPLES = { num: "a number, >= 4 or 300..500", ra: "degrees or hours, such as 120..140 or 08:00..09:30", date: "2023-06, >= 2023 or 2021..2023-06" };

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }
  const button = (text, onclick, className = "") => element("button", { type: "button", onclick, className }, text);
  const words = (node) => node.textContent.replace(/\s+/g, " ").trim().replaceAll("−", "-").replace(/^–$/, "");
  const slug = (text) => text.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
  const counted = (count) => count.toLocaleString("en");

  function distinct(names) {
    const seen = new Map();
    return names.map((name) => (seen.set(name, (seen.get(name) ?? 0) + 1).get(name) > 1 ? `${name}~${seen.get(name)}` : name));
  }

  // One step of Back undoes all that was typed into one box.
  let lastChanged;
  function remember(name, value) {
    const address = new URL(location);
    address.searchParams[value ? "set" : "delete"](...(value ? [name, value] : [name]));
    history[name === lastChanged ? "replaceState" : "pushState"](null, "", address);
    lastChanged = name;
  }

  // A spreadsheet runs a cell that starts with one of these as a formula.
  function csvCell(value) {
    const text = String(value ?? "");
    const safe = typeof value === "string" && /^(?![+-][\d:.]+$)[=+\-@\t\r]/.test(text) ? `'${text}` : text;
    return /[",\n\r]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  }

  function download(lines, key, suffix) {
    const page = decodeURIComponent(location.pathname.split("/").pop()).replace(/\.html$|^$/, "").replace(/^(index)?$/, "latest");
    const parts = ["frbwatch", document.querySelector(".simulated") && "simulated", page, key, suffix, window.written?.slice(0, 10)];
    const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
    const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
    element("a", { href, download: `${[...new Set(parts.filter(Boolean))].join("-")}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  // The rows and columns of a table as it was written. Cells are read only when they are asked for.
  class Sheet {
    constructor(region) {
      const heads = [...region.querySelector("thead tr").cells];
      const titles = heads.map((head) => words(head.firstChild));
      const keys = distinct(titles.map(slug));
      this.columns = heads.map((head, place) => {
        const kind = ["ra", "num", "date"].find((each) => head.matches(`.${each}`)) ?? "text";
        return { head, place, kind, title: titles[place], key: keys[place], whole: words(head), cells: [] };
      });
      const lines = [...region.querySelector("tbody").rows];
      const ids = distinct(lines.map((line) => words((line.querySelector("th") ?? line.cells[0]).firstChild ?? line)));
      this.rows = lines.map((line, place) => ({ line, place, id: ids[place] }));
      this.data = region.querySelector("script.values");
      this.hasPositions = /^\[\[[^\]]*"ra_deg"/.test(this.data?.textContent);
    }

    cell(row, column) {
      const read = (cell) => ({ text: filters.plain(words(cell)), number: filters.numberIn(cell.dataset.value ?? words(cell)) });
      return (column.cells[row.place] ??= read(row.line.cells[column.place]));
    }

    text(row) {
      return (row.text ??= this.columns.map((column) => this.cell(row, column).text).join(" "));
    }

    // The header, and then each row: unrounded and with errors, where the page brings those.
    get values() {
      const bare = (cell) => words(cell).replace(/^-?[\d,]+(\.\d+)?$/, (number) => number.replaceAll(",", ""));
      const asShown = () => [this.columns.map(({ whole }) => whole), ...this.rows.map(({ line }) => [...line.cells].map(bare))];
      return (this.parsed ??= this.data ? JSON.parse(this.data.textContent) : asShown());
    }

    position(row) {
      return ["ra_deg", "dec_deg"].map((name) => this.values[row.place + 1][this.values[0].indexOf(name)]);
    }

    // Empty cells come last, either way.
    sorted(rows, column, sign) {
      const isNumber = column.head.matches(".num");
      const keyOf = (cell) => (isNumber ? cell.number : cell.text || null);
      const compare = isNumber ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
      const keyed = rows.map((row) => [keyOf(this.cell(row, column)), row]);
      keyed.sort(([a, one], [b, other]) => (a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b)) || one.place - other.place);
      return keyed.map(([, row]) => row);
    }
  }

  // Those that pass every filter in `get`, the filters in words, and what could not be read.
  function chosen(sheet, get) {
    const [tests, said, faults] = [[], [], new Map()];
    if (get("find")) {
      const test = filters.ofWords(get("find"));
      tests.push((row) => test(sheet.text(row)));
      said.push(`“${get("find")}”`);
    }
    for (const column of sheet.columns.filter(({ key }) => get(key))) {
      const test = filters.ofColumn(get(column.key), column.kind);
      if (!test) faults.set(column.key, `${column.title} takes ${EXAMPLES[column.kind]}.`);
      tests.push((row) => test?.(sheet.cell(row, column)));
      said.push(`${column.title} ${get(column.key)}`);
    }
    const cone = ["cone-ra", "cone-dec", "cone-radius"].map(get);
    if (sheet.hasPositions && cone.some(Boolean)) {
      cone[2] ||= "1";
      const test = filters.ofCone(...cone);
      if (!test) faults.set("cone-ra", "A cone takes an RA (29.5 or 01:58:00), a Dec (+65.7 or +65:43) and a radius (2 or 30′).");
      tests.push((row) => test?.(...sheet.position(row)));
      said.push(`within ${cone[2]}${/[\d.]$/.test(cone[2]) ? "°" : ""} of ${cone[0]} ${cone[1]}`);
    }
    return { rows: sheet.rows.filter((row) => tests.every((test) => test(row))), said, faults };
  }

  function enhance(region, key) {
    const sheet = new Sheet(region);
    const name = region.ariaLabel;
    // An excerpt links to its whole table: a filter here would miss rows.
    const isLong = sheet.rows.length > ROWS_TO_FILTER && !region.matches(".excerpt");
    const boxes = new Map();
    let [state, shown, picks, limit] = [null, [], new Set(), FIRST_ROWS];
    const get = (what) => state.get(`${key}.${what}`)?.trim() ?? "";

    function set(what, value) {
      remember(`${key}.${what}`, value);
      refresh();
    }

    function box(what, label, placeholder = "") {
      const made = element("input", { type: "text", ariaLabel: label, placeholder, autocomplete: "off", spellcheck: false, size: 1 });
      made.oninput = () => set(what, made.value);
      boxes.set(what, made);
      return made;
    }

    function withTickBox(row) {
      if (!row.tick) {
        row.tick = element("input", { type: "checkbox", ariaLabel: `Pick ${row.id}` });
        row.tick.onchange = () => set("pick", [...picks].filter((id) => id !== row.id).concat(row.tick.checked ? [row.id] : []).join("|"));
        row.line.cells[0].prepend(row.tick);
      }
      row.tick.checked = picks.has(row.id);
    }

    function inOrder(rows) {
      const sort = get("sort");
      const column = sheet.columns.find((each) => each.key === sort.replace(/^-/, ""));
      for (const each of sheet.columns) each.head.ariaSort = each !== column ? null : sort[0] === "-" ? "descending" : "ascending";
      return column ? sheet.sorted(rows, column, sort[0] === "-" ? -1 : 1) : rows;
    }

    const picked = () => inOrder(sheet.rows.filter((row) => picks.has(row.id)));
    const save = (rows, suffix) => download([sheet.values[0], ...rows.map((row) => sheet.values[row.place + 1])], key, suffix);

    function clear() {
      const address = new URL(location);
      for (const what of [...boxes.keys(), "only"]) address.searchParams.delete(`${key}.${what}`);
      history.pushState(null, "", address);
      lastChanged = null;
      refresh();
    }

    const count = element("span", { role: "status" });
    const more = button("", () => ((limit = Infinity), refresh()), "show-all");
    const clearing = button("Clear filters", clear);
    const only = button("", () => set("only", get("only") ? "" : "picked"));
    const savePicked = button("", () => save(picked(), "picked"));
    const unpick = button("Unpick all", () => set("pick", ""));
    const saveShown = button("Download CSV", () => save(shown, shown.length < sheet.rows.length && "filtered"), "save");
    const sideways = element("span", { className: "sideways", ariaHidden: true }, "More columns →");

    function refresh() {
      state = new URLSearchParams(location.search);
      const { rows, said, faults } = chosen(sheet, get);
      picks = new Set(get("pick").split("|"));
      const pickCount = sheet.rows.filter((row) => picks.has(row.id)).length;
      const isOnlyPicked = Boolean(get("only") && pickCount);
      shown = inOrder(isOnlyPicked ? rows.filter((row) => picks.has(row.id)) : rows);
      for (const [what, each] of boxes) {
        const value = state.get(`${key}.${what}`) ?? "";
        if (each.value !== value) each.value = value;
        each.ariaInvalid = faults.has(what);
      }
      const [visible, body] = [shown.slice(0, limit), region.querySelector("tbody")];
      if (isLong) visible.forEach(withTickBox);
      // Rows that stay are left alone, so that a ticked box keeps the focus.
      const inBody = [...body.rows];
      if (inBody.length !== visible.length || visible.some((row, place) => row.line !== inBody[place])) {
        body.replaceChildren(...visible.map((row) => row.line));
      }
      if (isOnlyPicked) said.push("picked");
      const all = `${counted(sheet.rows.length)} rows`;
      count.textContent = faults.size ? [...faults.values()].join(" ") : said.length ? `${counted(shown.length)} of ${all}: ${said.join("; ")}` : isLong ? all : "";
      count.className = faults.size ? "fault" : "";
      more.textContent = `Show all ${counted(shown.length)} rows`;
      more.hidden = shown.length <= limit;
      clearing.hidden = !said.length;
      only.textContent = isOnlyPicked ? "Show unpicked too" : "Show only picked";
      savePicked.textContent = `Download ${counted(pickCount)} picked`;
      only.hidden = savePicked.hidden = unpick.hidden = !pickCount;
    }

    for (const { head, key: column } of sheet.columns) {
      if (sheet.rows.length < 2 || "unsorted" in head.dataset) continue;
      const sorter = button("", () => ((lastChanged = null), set("sort", get("sort") === column ? `-${column}` : column)));
      sorter.append(...head.childNodes);
      head.append(sorter);
    }
    const tools = element("div", { className: "tools" }, count, clearing, only, savePicked, unpick, sideways, saveShown);
    if (isLong) {
      const hints = { num: ">=", ra: ">=", date: ">= 2023" };
      const cells = sheet.columns.map((each) => element("td", {}, box(each.key, `Filter by ${each.title}`, hints[each.kind])));
      region.querySelector("thead").append(element("tr", { className: "filters" }, ...cells));
      const cone = sheet.hasPositions ? [element("span", { className: "cone" }, "Cone ", box("cone-ra", "Cone: RA", "RA"), box("cone-dec", "Cone: Dec", "Dec"), box("cone-radius", "Cone: radius", "1°"))] : [];
      const find = Object.assign(box("find", `Filter: ${name}`, "Filter rows"), { type: "search" });
      const help = "Under a heading, type a word, >= 4, 300..500 or 2023-01..2023-06. Put ! before what to leave out, and | between choices; * is anything, and a lone ! nothing.";
      const how = element("details", {}, element("summary", {}, "How to filter"), element("p", {}, help));
      region.before(element("div", { className: "tools asking" }, find, ...cone, how), tools);
      region.classList.add("long");
    } else region.after(tools);
    region.after(more);

    const hint = () => (sideways.hidden = region.scrollLeft + region.clientWidth >= region.scrollWidth - 2);
    new ResizeObserver(hint).observe(region);
    region.addEventListener("scroll", hint, { passive: true });
    addEventListener("popstate", () => ((lastChanged = null), refresh()));
    addEventListener("beforeprint", more.onclick);
    const linked = sheet.rows.find(({ line }) => line.id && `#${encodeURI(line.id)}` === location.hash);
    if (linked) limit += linked.place;
    refresh();
    region.classList.add("paged");
    linked?.line.scrollIntoView({ block: "center" });
  }

  const regions = [...document.querySelectorAll(".scroll:not([data-key=none]):has(> table > thead)")];
  distinct(regions.map((each) => each.dataset.key ?? slug(each.ariaLabel))).forEach((key, place) => enhance(regions[place], key));
}
