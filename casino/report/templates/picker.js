// Shows one case at a time. The address remembers which, as in report.html#case-2, and a
// chapter's address begins with that of its case.
const picker = document.querySelector(".picker select");
const firstShown = picker?.value;

function showCase(number) {
  picker.value = number;
  for (const article of document.querySelectorAll("article")) {
    article.classList.toggle("not-picked", article.id !== `case-${number}`);
  }
  for (const row of document.querySelectorAll(".cases tr[data-case]")) {
    row.classList.toggle("picked", row.dataset.case === number);
  }
  document.dispatchEvent(new Event("case-picked"));
}

function hasDetail(number) {
  return document.getElementById(`case-${number}`) !== null;
}

function followAddress() {
  const [, number, chapter] = location.hash.match(/^#case-(\d+)(-.+)?$/) ?? [];
  const wasHidden = number !== picker.value;
  showCase(hasDetail(number) ? number : firstShown);
  // The browser cannot have scrolled to a chapter that was hidden.
  if (chapter && wasHidden) document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

if (picker) {
  picker.parentElement.hidden = false;
  picker.addEventListener("change", () => {
    showCase(picker.value);
    history.pushState(null, "", `#case-${picker.value}`);
  });
  for (const row of document.querySelectorAll(".cases tr[data-case]")) {
    if (!hasDetail(row.dataset.case)) continue;
    const link = document.createElement("a");
    link.href = `#case-${row.dataset.case}`;
    link.append(...row.cells[1].childNodes);
    link.addEventListener("click", () => showCase(row.dataset.case));
    row.cells[1].append(link);
  }
  addEventListener("hashchange", followAddress);
  followAddress();
}
