// Plays the film of a floor. Everything from the scenario is set as text, never as HTML.
"use strict";

const FLASH_S = 0.8;
const WINS_LISTED = 4;
const DAY_MS = 86400000;

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const counted = (number) => number.toLocaleString("en-US");

// A value that lasts for several frames is stored once, as [value, frames].
const unpacked = (series) =>
  series.flatMap((item) => (Array.isArray(item) ? Array(item[1]).fill(item[0]) : [item]));

function dollars(cents) {
  const digits = cents % 100 ? 2 : 0;
  const style = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return `${cents < 0 ? "-" : ""}$${Math.abs(cents / 100).toLocaleString("en-US", style)}`;
}

// Colours the marks by group. Where seats outnumber marks, each mark stands for several.
function fill(marks, byGroup, seats) {
  let at = 0, seated = 0;
  byGroup.forEach((count, group) => {
    seated += count;
    for (; at < Math.ceil((seated * marks.length) / seats); at++) marks[at].className = `g${group}`;
  });
  for (; at < marks.length; at++) marks[at].className = "";
}

class Player {
  constructor(section) {
    this.section = section;
    this.button = section.querySelector(".play");
    this.slider = section.querySelector("[type=range]");
    this.speed = section.querySelector(".speed");
    this.dayField = section.querySelector(".date"); // a film of under a day has none
    this.timeField = section.querySelector("[type=time]");
    this.position = null; // in frames; null while the floor is still shown at its busiest
    this.request = null;
    for (const controls of section.querySelectorAll(".controls")) controls.hidden = false;
    this.showCurve(Number(this.slider.value));
    this.button.addEventListener("click", () => this.toggle());
    this.slider.addEventListener("input", () => this.show(Number(this.slider.value)));
    this.slider.addEventListener("keydown", (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      this.toggle();
    });
    for (const step of section.querySelectorAll("[data-frames]")) {
      const frames = Number(step.dataset.frames);
      step.addEventListener("click", () => this.goTo(Number(this.slider.value) + frames));
    }
    for (const field of [this.dayField, this.timeField].filter(Boolean)) {
      field.addEventListener("focus", () => this.pause());
      field.addEventListener("change", () => this.followFields());
      field.addEventListener("blur", () => this.fillFields());
    }
    document.addEventListener("case-picked", () => this.pause());
  }

  // Read on first use, since a large sweep has many films that nobody plays.
  get film() {
    if (this.read) return this.read;
    const stored = JSON.parse(this.section.querySelector("script").textContent);
    return (this.read = {
      ...stored,
      days: unpacked(stored.days),
      seated: stored.seated.map((groups) => groups.map(unpacked)),
      open: stored.open.map(unpacked),
      minimums: stored.minimums.map(unpacked),
      waiting: stored.waiting.map(unpacked),
      turnedAway: unpacked(stored.turnedAway),
      house: unpacked(stored.house),
      wins: stored.wins.map(([frame, station, group, cents]) => ({ frame, station, group, cents })),
    });
  }

  get last() {
    return Number(this.slider.max);
  }

  toggle() {
    if (this.request === null) this.play();
    else this.pause();
  }

  play() {
    if (this.position === null || this.position >= this.last) this.show(0);
    this.button.textContent = "Pause";
    let before = null;
    const advance = (now) => {
      const seconds = Math.min(0.25, (now - (before ?? now)) / 1000); // a hidden tab does not skip
      before = now;
      this.show(Math.min(this.last, this.position + seconds * Number(this.speed.value)));
      if (this.position < this.last) this.request = requestAnimationFrame(advance);
      else this.pause();
    };
    this.request = requestAnimationFrame(advance);
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = null;
    this.button.textContent = "Play";
  }

  goTo(frame) {
    this.pause();
    this.show(Math.max(0, Math.min(this.last, frame)));
    this.fillFields();
  }

  // Goes to the last frame up to the time in the fields, or to the nearer end of the film.
  followFields() {
    if (!this.timeField.value) return;
    const { opensMs, stepMs } = this.film;
    let ms = this.timeField.valueAsNumber - opensMs;
    if (this.dayField) ms += this.dayField.value * DAY_MS;
    else {
      ms = (ms + DAY_MS) % DAY_MS;
      if (ms - this.last * stepMs > DAY_MS - ms) ms = 0;
    }
    this.goTo(Math.floor(ms / stepMs));
  }

  fillFields() {
    const frame = Number(this.slider.value), { opensMs, stepMs } = this.film;
    if (document.activeElement === this.timeField) return; // the time may be half typed
    this.timeField.value = this.clock(frame);
    if (this.dayField) this.dayField.value = Math.floor((opensMs + frame * stepMs) / DAY_MS);
  }

  clock(frame) {
    const { opensMs, stepMs } = this.film;
    const clock = new Date((opensMs + frame * stepMs) % DAY_MS).toISOString().slice(11, 19);
    return stepMs < 60000 ? clock : clock.slice(0, 5);
  }

  time(frame) {
    return `${this.film.days[frame]} ${this.clock(frame)}`.trim();
  }

  show(position) {
    const frame = Math.floor(position), film = this.film;
    const isNew = this.position === null || frame !== Math.floor(this.position);
    this.position = position;
    if (!isNew) return;
    const now = (series) => series[frame];
    const seated = film.seated.map((groups) => groups.map(now)), waiting = film.waiting.map(now);
    const readings = {
      time: this.time(frame),
      seated: counted(sum(seated.flat())),
      waiting: counted(sum(waiting)),
      turnedAway: counted(now(film.turnedAway)),
      house: dollars(now(film.house)),
    };
    for (const reading of this.section.querySelectorAll("[data-reads]")) {
      reading.textContent = readings[reading.dataset.reads];
    }
    this.slider.value = frame;
    this.slider.setAttribute("aria-valuetext", readings.time);
    this.fillFields();
    this.showPits(frame);
    const queue = this.section.querySelectorAll(".queue i");
    fill(queue, waiting, Math.max(queue.length, sum(waiting)));
    this.showStations(frame, seated);
    this.showCurve(frame);
    this.listWins(frame);
  }

  showPits(frame) {
    let first = 0;
    this.section.querySelectorAll(".pit:not(.queue)").forEach((pit, at) => {
      const cents = this.film.minimums[at][frame];
      pit.querySelector(".minimum").textContent = cents > 1 ? `${dollars(cents)} minimum` : "";
      const stations = this.film.open.slice(first, first + pit.querySelectorAll(".station").length);
      first += stations.length;
      pit.querySelector(".open span")?.replaceChildren(counted(sum(stations.map((s) => s[frame]))));
    });
  }

  showStations(frame, seated) {
    const lasts = Math.max(1, FLASH_S * Number(this.speed.value));
    const flashing = this.film.wins.filter((win) => win.frame <= frame && frame < win.frame + lasts);
    this.section.querySelectorAll(".station").forEach((station, at) => {
      const seats = Number(station.dataset.seats);
      fill(station.querySelectorAll("i"), seated[at], seats);
      station.querySelector("b").textContent = `${sum(seated[at])}/${seats}`;
      station.classList.toggle("closed", !this.film.open[at][frame]);
      const won = flashing.filter((win) => win.station === at).map((win) => win.cents);
      if (won.length) station.dataset.won = `+${dollars(Math.max(...won))}`;
      else delete station.dataset.won;
    });
  }

  showCurve(frame) {
    const cover = this.section.querySelector(".future");
    const left = Number(cover.dataset.left), right = Number(cover.dataset.right);
    const x = left + ((right - left) * frame) / Math.max(1, this.last);
    cover.setAttribute("x", x);
    cover.setAttribute("width", right - x + 2 * (frame < this.last));
  }

  listWins(frame) {
    const { wins, groups, stations } = this.film;
    const latest = wins.filter((win) => win.frame <= frame).slice(-WINS_LISTED).reverse();
    this.section.querySelector(".wins").replaceChildren(
      ...latest.map((win) => {
        const item = document.createElement("li");
        const who = `${groups[win.group]} at ${stations[win.station]}`;
        item.textContent = `By ${this.time(win.frame)}: ${dollars(win.cents)} to ${who}`;
        return item;
      }),
    );
  }
}

for (const section of document.querySelectorAll(".player")) new Player(section);
