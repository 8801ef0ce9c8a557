// Lets a finger or the arrow keys select a cell of a grid, and says which hours are out of sight.
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

class Grid {
  constructor(grid) {
    this.hours = grid.querySelector(".hours");
    this.sign = grid.querySelector(".sideways");
    this.reading = grid.querySelector("output");
    this.reading.textContent = "Tap or click a cell, or use the arrow keys, to read it in full.";
    this.cell = null;
    this.hours.addEventListener("click", (event) => this.select(event.target.closest("td")));
    this.hours.addEventListener("keydown", (event) => this.move(event));
    this.hours.addEventListener("scroll", () => this.showSign());
    new ResizeObserver(() => this.showSign()).observe(this.hours);
  }

  select(cell) {
    if (!cell) return;
    this.cell?.classList.remove("selected");
    this.cell = cell;
    cell.classList.add("selected");
    const pit = cell.parentElement.cells[0].textContent;
    const hour = cell.closest("table").rows[0].cells[cell.cellIndex];
    this.reading.textContent = `${pit}, ${hour.title || hour.textContent}: ${cell.title || "closed"}`;
  }

  move(event) {
    if (!(event.key in MOVES) || event.altKey || event.metaKey) return; // those go Back or Forward
    event.preventDefault();
    const rows = [...this.hours.querySelectorAll("tbody tr")], [down, across] = MOVES[event.key];
    const row = this.cell ? rows[rows.indexOf(this.cell.parentElement) + down] : rows[0];
    const column = this.cell ? Math.max(1, this.cell.cellIndex + across) : 1;
    this.select(row?.cells[column]);
    this.cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  showSign() {
    const isCut = this.hours.scrollWidth > this.hours.clientWidth;
    this.sign.style.display = isCut ? "block" : "none";
    if (!isCut) return;
    const [names, ...hours] = this.hours.querySelector("tr").cells;
    const left = names.getBoundingClientRect().right, right = this.hours.getBoundingClientRect().right;
    const boxes = hours.map((hour) => hour.getBoundingClientRect());
    const earlier = boxes.filter((box) => box.left < left - 2).length;
    const later = boxes.filter((box) => box.right > right + 2).length;
    const sides = [earlier && `\u2190 ${earlier} earlier`, later && `${later} later \u2192`];
    this.sign.textContent = `Scroll sideways for more hours: ${sides.filter(Boolean).join(", ")}`;
  }
}

for (const grid of document.querySelectorAll(".grid")) new Grid(grid);
