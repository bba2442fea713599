const MAX_SEEKS = 40;

// There is one player, which moves under the row that is open.
class Player {
  constructor(root) {
    this.root = root;
    this.part = (selector) => root.querySelector(selector);
    this.audio = this.part("audio");
    this.slider = this.part("input");
    this.part(".toggle").onclick = () => this.toggle();
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    const seekAt = ({ clientX, currentTarget }, [from, to]) => {
      const box = currentTarget.getBoundingClientRect();
      this.seek(from + ((clientX - box.left) / box.width) * (to - from));
    };
    this.part(".timeline").onclick = (event) => seekAt(event, this.view);
    // The slider is for the keyboard. Under a pointer, the width of its thumb would shift the time.
    const strip = this.part(".overview");
    strip.onpointerdown = (event) => {
      strip.setPointerCapture(event.pointerId);
      seekAt(event, [0, this.call.duration]);
    };
    strip.onpointermove = (event) => strip.hasPointerCapture(event.pointerId) && seekAt(event, [0, this.call.duration]);
    this.part(".copy").onclick = ({ currentTarget }) => copyAddress(currentTarget, this.address);
    this.audio.onplay = () => this.animate();
    // Frames stop in a hidden tab, but a moment must still end.
    this.audio.ontimeupdate = this.audio.onpause = () => this.follow();
    this.audio.onerror = () => this.tryNextFile();
    // After a folder has moved, a link can reach another recording of the same name.
    this.audio.onloadedmetadata = () => {
      const { duration } = this.loaded;
      if (this.loaded.elsewhere && Math.abs(this.audio.duration - duration) > 1 + duration / 50) this.tryNextFile();
    };
  }

  // `address` is what the page's address holds while this is open.
  open(row, call, moment, address) {
    if (row !== this.row) {
      this.close();
      row.ariaExpanded = "true";
      row.after(this.root);
      this.root.hidden = false;
      this.lines = row.isWholeCall ? dialogueOf(call) : [];
      this.part(".dialogue").before(this.part(".reading"));
      this.part(".dialogue").replaceChildren(...this.lines);
    }
    this.pause();
    Object.assign(this, { row, call, moment, address, playedLine: null });
    this.home = moment?.span ? viewOf(moment) : [0, Math.min(CALL_VIEW_S, call.duration)];
    this.stopAt = moment?.span ? this.home[1] : call.duration;
    this.slider.max = call.duration;
    this.part(".whole").replaceChildren(wholeCall(call));
    this.part(".toggle").disabled = !call.audio;
    this.complain(call.audio ? "" : "This page has no audio for this call.");
    const expected = moment && kinds[moment.kind].expected;
    const facts = moment ? [...(expected ? [["Expected", expected]] : []), ...Object.entries(moment.facts ?? {})] : [];
    if (moment?.parts) facts.unshift(["Where it went", stack(moment.parts)]);
    if (moment && !row.isWholeCall) {
      const name = call.suite === "recorded" ? call.name : call.title || call.name;
      facts.push(["Call", lists.calls ? button("link", () => visit("calls", { call: keyOf(call) }), name) : name]);
    }
    this.part(".facts").replaceChildren(...facts.flatMap(([name, text]) => [el("dt", "", name), el("dd", "", text)]));
    for (const node of this.lines) node.ariaCurrent = String(Boolean(moment) && node.moment === moment);
    this.lines.find((node) => moment && node.moment === moment)?.after(this.part(".reading"));
    this.time = this.home[0];
    this.draw(this.home);
    this.show();
  }

  playInCall(moment) {
    if (this.playing && this.moment === moment) return this.toggle();
    this.row.open(moment);
    remember("calls");
    if (moment.span) this.toggle();
  }

  // The call plays on from there. A second click pauses it.
  playLine(node, time) {
    if (this.playing && this.playedLine === node) return this.toggle();
    if (this.moment) {
      this.row.open();
      remember("calls");
    }
    this.playedLine = node;
    this.pause();
    this.seek(time);
    this.toggle();
  }

  tryNextFile() {
    if (!this.loaded) return;
    const { audio, elsewhere } = this.loaded;
    if (elsewhere && this.audio.getAttribute("src") !== elsewhere) {
      setSource(this.audio, elsewhere);
      return this.play();
    }
    this.pause();
    this.loaded = null;
    const file = audio.startsWith("data:") ? "" : ` from ${fileName(elsewhere ?? audio)}`;
    this.complain(`The audio could not be loaded${file}. Put that file back, or send a page made with --format single.`);
  }

  close() {
    this.pause();
    if (this.row) this.row.ariaExpanded = "false";
    this.row?.classList.remove("playing");
    this.row = null;
    this.root.hidden = true;
  }

  complain(text) {
    Object.assign(this.part(".problem"), { textContent: text, hidden: !text });
  }

  toggle() {
    if (this.playing) return this.pause(), this.show();
    if (!this.call.audio) return;
    if (this.time >= this.stopAt - 0.05) {
      this.time = this.home[0];
      this.stopAt = this.moment?.span ? this.home[1] : this.call.duration;
      this.draw(this.home);
    }
    this.play();
  }

  get playing() {
    return Boolean(this.seeking) || !this.audio.paused;
  }

  pause() {
    this.seeking = null;
    this.audio.pause();
  }

  // Firefox guesses where a time lies in a FLAC file from the part that it has read, and jumps to the end
  // if the guess is past it. Going there in shorter, muted steps corrects its guess.
  async play() {
    const { audio, call, time } = this, seeking = (this.seeking = {});
    if (this.loaded !== call) {
      this.show();
      const source = await seekableSource(call.audio);
      if (this.seeking !== seeking) return;
      this.loaded = call;
      setSource(audio, source);
    }
    for (let reached = 0, next = time, tries = 0; tries < MAX_SEEKS; tries++) {
      audio.muted = next !== time;
      audio.currentTime = next;
      audio.play().catch(() => {}); // a later click cut it short, or the error event reports it
      do await new Promise((resolve) => setTimeout(resolve, 10));
      while (this.seeking === seeking && !audio.paused && (audio.seeking || audio.currentTime < next + 0.02));
      if (this.seeking !== seeking) return;
      const jumped = audio.currentTime >= audio.duration - 0.01 && next < audio.duration - 1;
      if (!jumped && next === time) break;
      [reached, next] = jumped ? [reached, (reached + next) / 2] : [next, time];
    }
    this.seeking = null;
    this.animate();
  }

  seek(time) {
    this.time = clamp(time, 0, this.call.duration);
    if (this.time > this.stopAt || this.time < this.home[0]) this.stopAt = this.call.duration;
    if (this.playing) this.play();
    this.show();
  }

  animate() {
    cancelAnimationFrame(this.frame);
    this.follow();
    if (this.playing) this.frame = requestAnimationFrame(() => this.animate());
  }

  follow() {
    if (!this.row) return;
    if (this.seeking) return this.show();
    if (this.playing) this.time = Math.min(this.audio.currentTime, this.stopAt);
    if (this.audio.ended && this.row.classList.contains("playing")) this.time = this.stopAt;
    if (this.time >= this.stopAt) this.pause();
    this.show();
  }

  show() {
    const { time, call } = this, playing = this.playing;
    if (time < this.view[0] || time > this.view[1]) {
      const length = this.home[1] - this.home[0];
      const from = clamp(time - length / 10, 0, call.duration - length);
      this.draw([from, from + length]);
    }
    place(this.part(".timeline .playhead"), this.view, time);
    place(this.part(".overview .playhead"), [0, call.duration], time);
    this.slider.value = time;
    this.slider.ariaValueText = clock(time, false);
    this.part(".clock").textContent = `${clock(time)} / ${clock(call.duration, false)}`;
    this.part(".toggle").textContent = playing ? "Pause" : "Play";
    this.row.classList.toggle("playing", playing);
    for (const node of this.phrases) {
      node.classList.toggle("now", playing && node.line.start - LINE_LEAD_S <= time && time < node.line.end);
    }
  }

  draw(view) {
    const { call, moment } = this, [from, to] = (this.view = view), parts = [], lines = linesOf(call);
    const step = [1, 2, 5, 10, 30, 60, 300].find((s) => (to - from) / s <= 8) ?? 1800;
    for (let t = Math.ceil(from / step) * step; t <= to; t += step) parts.push(place(el("span", "tick", clock(t, false)), view, t));
    const inView = (t) => t >= from && t <= to;
    if (moment?.span && moment.span[1] >= from && moment.span[0] <= to) {
      parts.push(place(el("span", `focus ${moment.outcome}`), view, ...moment.span));
      const answers = repliesTo(moment).slice(1);
      for (const t of [moment.acted, ...answers].filter(inView)) parts.push(place(el("span", `acted ${moment.outcome}`), view, t));
    }
    for (const side of ["caller", "agent"]) {
      for (const [start, end] of within(call[side], view)) {
        const said = lines.filter((line) => line.speaker === side && Math.abs(line.start - start) < 0.05);
        parts.push(place(el("span", `speech ${side}`, el("span", "", said.map((line) => line.text).join(" "))), view, start, end));
      }
    }
    // The worst is drawn last, on top of any other at the same time.
    for (const other of moment ? [moment] : call.moments.toReversed()) {
      if (!inView(other.span?.[0])) continue;
      const flag = el("span", "flag", badge(other.outcome), moment && kinds[other.kind].name);
      flag.title = other.what;
      if (!moment) flag.onclick = (event) => (event.stopPropagation(), this.playInCall(other));
      parts.push(place(flag, view, other.span[0]));
    }
    this.part(".drawing").replaceChildren(...parts);
    this.part(".timeline").ariaLabel = `Who speaks when, from ${clock(from)} to ${clock(to)}`;
    place(this.part(".view"), [0, call.duration], from, to);
    this.writeWords(lines);
  }

  // Those round a moment. A whole call has its dialogue.
  writeWords(lines) {
    const [from, to] = this.view, turns = [];
    const shown = this.row.isWholeCall ? [] : lines.filter(({ start, end, text }) => text && end > from && start < to);
    const phrases = shown.map((line) => {
      const node = Object.assign(el("span", "", line.text), { line });
      if (turns.at(-1)?.className !== line.speaker) turns.push(el("p", line.speaker, el("b", "", SPEAKERS[line.speaker])));
      turns.at(-1).append(" ", node);
      return node;
    });
    this.phrases = [...phrases, ...this.lines.filter((node) => node.line)];
    this.part(".words").replaceChildren(...turns);
  }
}

// The bytes of a file's name need not be UTF-8, and decodeURIComponent would throw on those.
const fileName = (url) => new URLSearchParams(`f=${url.replace(/^file:\/\//, "")}`).get("f");

const player = new Player(document.getElementById("player"));
