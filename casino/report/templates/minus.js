// Firefox may end a line between the - and the $ of an amount, which then reads as a gain.
for (const element of document.querySelectorAll("p, li, small, dd")) {
  for (const text of [...element.childNodes]) {
    if (text.nodeType !== Node.TEXT_NODE || !text.data.includes("-$")) continue;
    const parts = text.data.split(/(-\$[\d,.]+)/).map((part, at) => {
      if (at % 2 === 0) return part;
      return Object.assign(document.createElement("span"), { className: "minus", textContent: part });
    });
    text.replaceWith(...parts);
  }
}
