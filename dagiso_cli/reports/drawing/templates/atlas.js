"use strict";
const form = document.querySelector("form");
const main = document.querySelector("main");
const all = (parent, selector) => [...parent.querySelectorAll(selector)];

const cards = all(main, "article").map((element) => ({
  element,
  shape: element.dataset.shape.split(" "),
  // Counts of symmetries outgrow a double.
  numbers: new Map(all(element, "[data-key]").map((fact) => [fact.dataset.key, BigInt(fact.lastChild.textContent)])),
  text: all(element, "code, .independences li, .members li").map((part) => part.textContent).join("\n").toLowerCase(),
}));

function filter() {
  const search = form.elements.search.value.trim().toLowerCase();
  const shape = form.elements.shape.value;
  const wanted = all(form, "[data-filter]")
    .filter((select) => select.value)
    .map((select) => [select.dataset.filter, BigInt(select.value)]);
  let shown = 0;
  for (const card of cards) {
    const passes =
      card.text.includes(search) &&
      (!shape || card.shape.includes(shape)) &&
      wanted.every(([key, value]) => card.numbers.get(key) === value);
    card.element.hidden = !passes;
    shown += passes;
  }
  const total = `${cards.length} ${cards.length === 1 ? "class" : "classes"}`;
  form.querySelector("output").textContent = shown === cards.length ? total : `${shown} of ${total}`;
  main.classList.toggle("figures", form.elements.figures.checked);
}

function sort() {
  const key = form.elements.sort.value;
  const sign = form.elements.descending.checked ? -1 : 1;
  const value = (i) => (key ? cards[i].numbers.get(key) : i);
  const order = [...cards.keys()].sort((i, j) => sign * ((value(i) > value(j)) - (value(i) < value(j))));
  main.replaceChildren(...order.map((i) => cards[i].element));
}

function typeset(event) {
  const waiting = event.target.querySelector("noscript");
  if (waiting) waiting.outerHTML = waiting.textContent;
}

main.addEventListener("toggle", typeset, { capture: true });
form.addEventListener("input", (event) => (["sort", "descending"].includes(event.target.name) ? sort() : filter()));
form.addEventListener("submit", (event) => event.preventDefault());
// The fields are cleared only after this event.
form.addEventListener("reset", () => setTimeout(() => (filter(), sort())));
form.hidden = false;
filter();
