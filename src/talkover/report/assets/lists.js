// The lists of moments, calls and changes. Rows are made only as they are shown, so a run of any size is quick.

const FIRST_ROWS = 8, MORE_ROWS = 50, MOST_ROWS_TO_REACH = 200;

const keyOf = (call) => [call.run, call.suite, call.id].filter(Boolean).join("/");
const ofKind = ({ call, kind }) => moments.filter((other) => other.call === call && other.kind === kind);

// A moment is named by its time, so that a link still finds it after the run has been scored again.
function addressOf(call, moment) {
  if (!moment) return { call: keyOf(call) };
  const where = moment.span ? { at: moment.span[0] } : { nth: ofKind(moment).indexOf(moment) };
  return { call: keyOf(call), moment: moment.kind, ...where };
}

function findAddressed({ call: key, moment: kind, at, nth }) {
  const call = calls.find((call) => keyOf(call) === key), own = ofKind({ call, kind });
  const distance = (moment) => (moment.span ? Math.abs(moment.span[0] - at) : Infinity);
  return { call, moment: own[nth] ?? own.filter((m) => distance(m) < 1).sort((a, b) => distance(a) - distance(b))[0] };
}

const atTime = (moment) => kinds[moment.kind].name + (moment.span ? ` at ${clock(moment.span[0])}` : "");
const namesOf = (call) => [call.id, call.title, ...call.otherNames, ...call.about, ...Object.values(call.tags)];
const wordsOf = ({ what, words, kind, facts }) => [what, words, kinds[kind].name, ...Object.values(facts ?? {})];

// A subclass says which items match its filters, and which rows an item has.
class List {
  constructor(root, section, searchKey) {
    Object.assign(this, { root, section, searchKey, rows: root.querySelector(".rows"), more: root.querySelector(".more") });
    this.search = root.querySelector("input[type=search]");
    this.search.oninput = () => this.filtered({ typing: true });
    root.querySelector(".filters .copy").onclick = ({ currentTarget }) => copyAddress(currentTarget, {}, this);
    this.more.onclick = () => this.showMore()?.focus();
    this.rows.onkeydown = (event) => this.press(event);
  }

  get filters() {
    return { [this.searchKey]: this.search.value };
  }

  set filters(address) {
    this.search.value = address[this.searchKey] ?? "";
  }

  filtered(how) {
    this.refresh();
    remember(this.section, how);
  }

  matching(items, words) {
    const terms = searchable(this.search.value).split(/\s+/).filter(Boolean);
    const ownText = (item) => (item.text ??= searchable(words(item).join(" ")));
    const callText = (call) => (call.nameText ??= searchable(namesOf(call).join(" ")));
    return items.filter((item) => terms.every((term) => callText(item.call ?? item).includes(term) || ownText(item).includes(term)));
  }

  fill(items, noun) {
    if (this.rows.contains(player.root)) player.close();
    this.items = items;
    this.sayMissing("");
    this.rows.replaceChildren();
    const status = items.length ? `${pluralise(items.length, noun)}, worst first` : `No ${noun} matches`;
    this.root.querySelector("[role=status]").textContent = status;
    this.extend(FIRST_ROWS);
  }

  sayMissing(text) {
    Object.assign(this.root.querySelector(".missing"), { textContent: text, hidden: !text });
  }

  extend(count) {
    const shown = this.rows.children.length;
    const added = this.items.slice(shown, shown + Math.max(count, 0)).map((item) => this.entry(item));
    this.rows.append(...added);
    this.more.hidden = shown + added.length >= this.items.length;
    return added[0]?.querySelector(".row");
  }

  showMore() {
    const first = this.extend(MORE_ROWS);
    rememberRows();
    return first;
  }

  entry(item) {
    return el("li", "", ...this.rowsOf(item));
  }

  // An item that the filters leave out, or that lies far down the list, is shown at the top.
  reach(item) {
    const index = this.items.indexOf(item);
    if (index < 0 || index >= Math.max(MOST_ROWS_TO_REACH, this.rows.children.length)) {
      this.items = [item, ...this.items.filter((other) => other !== item)];
      this.rows.prepend(this.entry(item));
      return this.rows.firstChild;
    }
    this.extend(index + 1 - this.rows.children.length);
    return this.rows.children[index];
  }

  row({ call, moment, sign, title, detail, where, picture }) {
    const text = el("span", "text", el("span", "what", ...title), detail ? el("span", "detail", detail) : null);
    const parts = [sign, text, el("span", "where", ...where.map((line) => el("span", "", line))), picture, el("span", "play")];
    const row = button("row", (event) => event.detail < 2 && row.start(), ...parts);
    Object.assign(row, { moment, list: this, isWholeCall: !moment, ariaExpanded: "false" });
    row.open = (shown = moment) => player.open(row, call, shown, addressOf(call, shown));
    row.start = (how) => {
      if (player.row !== row) row.open();
      remember(this.section, how);
      if (!moment || moment.span) player.toggle();
      row.parentNode.scrollIntoView({ block: "nearest" });
    };
    return row;
  }

  momentRow(moment, description) {
    const picture = moment.span ? sketch(moment.call, viewOf(moment), [moment]) : el("span", "sketch");
    return this.row({ call: moment.call, moment, sign: badge(moment.outcome), picture, ...description });
  }

  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const inPlayer = player.root.contains(event.target), row = inPlayer ? player.row : event.target.closest(".row");
    const rows = [...this.rows.querySelectorAll(".row, .line")], isOpen = row === player.row;
    const index = rows.indexOf(event.target.closest(".line") ?? row);
    if (event.key === "ArrowDown") (rows[index + 1] ?? this.showMore())?.focus();
    else if (event.key === "ArrowUp") rows[index - 1]?.focus();
    else if (event.key === "ArrowLeft" && isOpen) player.seek(player.time - 1);
    else if (event.key === "ArrowRight" && isOpen) player.seek(player.time + 1);
    else if ([" ", "Enter"].includes(event.key) && inPlayer && !event.target.closest("button")) player.toggle();
    else if (event.key === "Escape" && player.row) {
      row.focus();
      player.close();
      remember(this.section);
    } else return;
    event.preventDefault();
  }
}

// Moments, or changes to moments, filtered by outcome, kind and their calls' tags.
class FilteredList extends List {
  constructor(root, section, all, outcomes) {
    super(root, section, "search");
    Object.assign(this, { all, choices: new Map(), firstOutcome: Object.keys(outcomes)[0] });
    const shownKinds = new Set(all.map((item) => item.kind));
    this.addChoice("kind", [...shownKinds].map((key) => [key, kinds[key].name]), (item) => item.kind);
    for (const tag of new Set(calls.flatMap((call) => Object.keys(call.tags)))) {
      const values = [...new Set(calls.map((call) => call.tags[tag]))].filter(Boolean).sort();
      this.addChoice(tag, values.map((value) => [value, value]), (item) => item.call.tags[tag], `tag.${tag}`);
    }
    const present = Object.keys(outcomes).filter((key) => all.some((item) => item.outcome === key));
    this.chips = [...present, "all"].map((key) => {
      const chip = button("", () => ((this.outcome = key), this.filtered()), outcomes[key] ?? "All", " ", el("span"));
      return root.querySelector(".outcomes").appendChild(Object.assign(chip, { value: key }));
    });
  }

  addChoice(label, options, valueOf, key = label) {
    const select = el("select", "", new Option(`Any ${label}`, ""), ...options.map(([value, text]) => new Option(text, value)));
    select.ariaLabel = label[0].toUpperCase() + label.slice(1);
    select.hidden = options.length < 2;
    select.onchange = () => this.filtered();
    this.root.querySelector(".choices").append(select);
    this.choices.set(key, { select, valueOf });
  }

  get filters() {
    const chosen = [...this.choices].map(([key, { select }]) => [key, select.value]);
    return { outcome: this.outcome === this.firstOutcome ? "" : this.outcome, ...Object.fromEntries(chosen), ...super.filters };
  }

  set filters(address) {
    super.filters = address;
    this.outcome = address.outcome ?? this.firstOutcome;
    for (const [key, { select }] of this.choices) select.value = address[key] ?? "";
  }

  refresh() {
    const chosen = [...this.choices.values()].filter(({ select }) => select.value);
    const isListed = (item) => !kinds[item.kind].onRequest || this.choices.get("kind").select.value;
    const filtered = this.all.filter((item) => isListed(item) && chosen.every((c) => c.valueOf(item) === c.select.value));
    const found = this.matching(filtered, wordsOf);
    const having = (key) => (key === "all" ? found : found.filter((item) => item.outcome === key));
    // A filter that leaves nothing of this outcome shows what it does leave.
    const shown = having(this.outcome).length ? this.outcome : "all";
    for (const chip of this.chips) {
      const count = having(chip.value).length;
      chip.ariaPressed = String(chip.value === shown);
      chip.lastChild.textContent = count.toLocaleString("en");
      chip.hidden = !count && chip.value !== "all" && chip.value !== this.firstOutcome;
      chip.disabled = !count && chip.value !== "all";
    }
    this.fill(having(shown), "moment");
  }
}

class MomentList extends FilteredList {
  constructor(root, section) {
    super(root, section, moments, Object.fromEntries(Object.entries(OUTCOMES).map(([key, [, name]]) => [key, name])));
  }

  rowsOf(moment) {
    const detail = moment.words && `“${moment.words}”`;
    return [this.momentRow(moment, { title: [moment.what], detail, where: [moment.call.name, atTime(moment)] })];
  }

  show({ moment }) {
    if (moment) this.reach(moment).firstChild.open();
  }
}

// Each item is one moment in two runs.
class ChangeList extends FilteredList {
  constructor(root, section) {
    for (const change of changes) {
      [change.before, change.after] = [moments[change.before], moments[change.after]];
      Object.assign(change, { call: change.after.call, kind: change.after.kind, words: change.after.words ?? change.before.words });
    }
    super(root, section, changes, { worse: "Worse", better: "Better" });
  }

  rowsOf({ what, words, call, before, after }) {
    const text = el("span", "text", el("span", "what", what), words ? el("span", "detail", `“${words}”`) : null);
    const side = (name, moment) => this.momentRow(moment, { title: [el("b", "", name), " ", moment.what], where: [atTime(moment)] });
    return [el("div", "change", text, el("span", "where", el("span", "", call.name))), side("Before", before), side("After", after)];
  }

  show({ moment }) {
    const change = changes.find(({ before, after }) => moment === before || moment === after);
    if (change) [...this.reach(change).children].find((row) => row.moment === moment).open();
  }
}

class CallList extends List {
  constructor(root, section) {
    super(root, section, "calls");
    // Recorded calls come in their own order, worst first.
    const rank = (call) => (call.suite === "recorded" ? 0 : wrongIn(call).length);
    this.all = calls.toSorted((a, b) => rank(b) - rank(a));
  }

  refresh() {
    const said = (call) => linesOf(call).flatMap(({ text, label }) => [text, label]);
    const happened = (call) => call.moments.filter((m) => m.outcome === "wrong" || m.kind === "tool_call").map((m) => m.what);
    const words = (call) => [call.suite, call.ending, ...said(call), ...happened(call)];
    this.fill(this.matching(this.all, words), "call");
  }

  rowsOf(call) {
    const wrong = wrongIn(call).length, count = wrong ? `✕ ${wrong} wrong` : pluralise(call.moments.length, "moment");
    const where = [count, `${call.suite} · ${clock(call.duration, false)}`];
    const facts = el("span", "ending", [call.ending, ...call.about].join(" · "));
    const detail = el("span", "", call.title, facts);
    return [this.row({ call, title: [call.name], detail, where, picture: wholeCall(call) })];
  }

  show({ call, moment }) {
    if (call) this.reach(call).firstChild.open(moment);
  }
}

const lists = {};
for (const [name, Kind] of Object.entries({ moments: MomentList, changes: ChangeList, calls: CallList })) {
  const root = document.getElementById(`${name}-list`);
  if (root) lists[name] = new Kind(root, root.parentNode.id);
}
