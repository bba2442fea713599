// The page's address holds its state: #moments?kind=pause&call=end-of-turn/phone-number-f-us&moment=pause&at=12.4

const DOUBLE_CLICK_MS = 600, DOUBLE_CLICK_PX = 12;
const allLists = Object.values(lists);

function fragment(section, address) {
  const query = new URLSearchParams(Object.entries(address).filter(([, value]) => value !== ""));
  return `#${section}${query.size ? `?${String(query).replaceAll("%2F", "/")}` : ""}`;
}

const shownRows = () => ({ rows: allLists.map((list) => list.rows.children.length) });
const rememberRows = () => history.replaceState({ ...history.state, ...shownRows() }, "");

// Each change is a step that Back undoes. Typing makes one step, not one a letter.
function remember(section, { typing = false, sameStep = false } = {}) {
  const opened = player.row?.list.section === section ? player.address : {};
  const hash = fragment(section, Object.assign({}, ...allLists.map((list) => list.filters), opened));
  const isSameStep = sameStep || hash === location.hash || (typing && history.state?.typing);
  history[isSameStep ? "replaceState" : "pushState"]({ ...shownRows(), typing }, "", hash);
  shownHash = location.hash;
}

function focusedRow() {
  const row = player.root.contains(document.activeElement) ? player.row : document.activeElement.closest(".row");
  return row && { list: row.list, index: [...row.list.rows.querySelectorAll(".row")].indexOf(row) };
}

function whatIsMissing(address, { call, moment }) {
  if (address.call && !call) return `The link is to the call ${address.call}, which this page does not have.`;
  if (address.moment && !moment) return `The link is to a moment that ${call?.name ?? "this page"} does not have. The call may have been made again.`;
  return "";
}

let shownHash;
function showAddress() {
  if (shownHash === location.hash) return;
  const [section, query] = (shownHash = location.hash).slice(1).split(/\?(.*)/);
  const address = Object.fromEntries(new URLSearchParams(query));
  const focused = focusedRow();
  allLists.forEach((list, number) => {
    list.filters = address;
    list.refresh();
    list.extend((history.state?.rows?.[number] ?? 0) - list.rows.children.length);
  });
  const list = allLists.find((list) => list.section === section);
  const found = findAddressed(address);
  list?.show(found);
  list?.sayMissing(whatIsMissing(address, found));
  const addressed = player.row;
  if (!addressed && !list) allLists[0]?.rows.querySelector(".row:not(#calls *)")?.open();
  // The browser itself restores the scroll position of a page that it has shown before.
  if (!history.state) {
    (addressed?.parentNode ?? document.getElementById(section))?.scrollIntoView();
    rememberRows();
  }
  // The rows are new, so the keyboard's place among them has to be given back.
  const sameRow = focused && focused.list.rows.querySelectorAll(".row")[focused.index];
  const giveBack = () => (addressed ?? sameRow)?.focus({ preventScroll: true });
  if (document.activeElement.matches(".filters *")) return;
  giveBack();
  // After Back to a section's own address, the browser goes on to take the focus away.
  setTimeout(() => document.activeElement === document.body && giveBack());
}

function visit(section, address) {
  history.pushState(null, "", fragment(section, address));
  shownHash = undefined;
  showAddress();
}

async function copyAddress(control, opened, list = player.row.list) {
  const url = new URL(fragment(list.section, { ...list.filters, ...opened }), location.href);
  try {
    await navigator.clipboard.writeText(url.href);
    control.textContent = "Copied";
  } catch {
    history.replaceState(history.state, "", url);
    control.textContent = "Copy it from the address bar";
  }
  setTimeout(() => (control.textContent = "Copy link"), 2500);
}

// The page scrolls under the pointer, so the second click of a double click would land on something else.
function ignoreSecondClick(first) {
  const ignore = (event) => {
    if (Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > DOUBLE_CLICK_PX) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const options = { capture: true, signal: AbortSignal.timeout(DOUBLE_CLICK_MS) };
  if (first.detail) for (const type of ["pointerdown", "mousedown", "click"]) addEventListener(type, ignore, options);
}

for (const link of document.querySelectorAll("[data-kind]")) {
  link.onclick = (event) => {
    event.preventDefault();
    const moment = moments[link.dataset.listen], list = lists.moments;
    visit("moments", { kind: link.dataset.kind });
    const row = moment ? list.reach(moment).firstChild : list.rows.querySelector(".row");
    row.focus({ preventScroll: true });
    if (moment) row.start({ sameStep: true });
    ignoreSecondClick(event);
  };
}

// Going to another part of the page keeps the filters.
for (const link of document.querySelectorAll("nav a[href^='#']")) {
  link.onclick = (event) => {
    event.preventDefault();
    remember(link.hash.slice(1));
    document.getElementById(link.hash.slice(1)).scrollIntoView();
  };
}

addEventListener("popstate", showAddress);
showAddress();
