// Which cards are shown. The address holds the view, as in #edges=3&sort=symmetries&m1-4-7ac8.
const form = document.querySelector("form");
const main = document.querySelector("main");
const all = (parent, selector) => [...parent.querySelectorAll(selector)];
const fields = all(form, "[name]");
const field = (name) => form.elements[name];
const valueOf = (input) => (input.type === "checkbox" ? (input.checked ? "yes" : "") : input.value.trim());

const cards = all(main, "article").map((element, i) => {
  const [facts, ...graphs] = data.cards[i];
  return {
    element,
    id: element.id,
    graphs,
    shape: element.dataset.shape.split(" "),
    fact: (key) => facts[data.keys.indexOf(key)],
    members: all(element, ".members li").map((member) => member.textContent),
  };
});
const byId = new Map(cards.map((card) => [card.id, card]));
let sorted = "false";
let typing = false;

function filter() {
  const test = query(valueOf(field("search")), cards);
  const fault = typeof test === "string" && test;
  const shape = field("shape").value;
  const wanted = all(form, "[data-filter]").filter(valueOf);
  let shown = 0;
  for (const card of cards) {
    const passes =
      !fault &&
      (!shape || card.shape.includes(shape)) &&
      wanted.every(({ name, value }) => card.fact(name) === value) &&
      test(card);
    if (card.element.hidden === passes) card.element.hidden = !passes;
    shown += passes;
  }
  const total = `${cards.length} ${cards.length === 1 ? "class" : "classes"}`;
  const status = (shown === cards.length ? total : `${shown} of ${total}`) + (fault ? `: ${fault}` : "");
  form.querySelector("output").textContent = status;
  const choices = fields.filter(valueOf).map((input) => {
    const label = [...input.parentNode.childNodes].find((n) => n.data).data;
    return input.type === "checkbox" ? label : `${label}: ${valueOf(input)}`;
  });
  document.getElementById("view").textContent = [status, ...choices].join("; ");
  main.classList.toggle("figures", field("figures").checked);
}

function sort() {
  const [key, descending] = [field("sort").value, field("descending").checked];
  if (sorted === key + descending) return;
  sorted = key + descending;
  // Counts of symmetries outgrow a double. A card without the fact goes last.
  const values = cards.map((card, i) => (key ? card.fact(key) && BigInt(card.fact(key)) : i));
  const compare = (x, y) => (x === "") - (y === "") || (descending ? -1 : 1) * ((x > y) - (x < y));
  const order = [...cards.keys()].sort((i, j) => compare(values[i], values[j]));
  main.replaceChildren(...order.map((i) => cards[i].element));
}

function show(marked) {
  sort();
  filter();
  main.querySelector(".marked")?.classList.remove("marked");
  marked?.element.classList.add("marked");
  const covered = getComputedStyle(form).position === "sticky" ? form.offsetHeight : 0;
  document.documentElement.style.scrollPaddingTop = `${covered + 8}px`;
  if (marked && !marked.element.hidden) {
    marked.element.scrollIntoView();
    marked.element.querySelector("a").focus({ preventScroll: true });
  }
}

function address(inputs, id) {
  const view = new URLSearchParams(inputs.filter(valueOf).map((input) => [input.name, valueOf(input)]));
  return `#${[String(view), id].filter(Boolean).join("&")}`;
}

function read() {
  const view = new URLSearchParams(location.hash.slice(1));
  for (const input of fields) {
    if (input.type === "checkbox") input.checked = view.has(input.name);
    else input.value = view.get(input.name) ?? "";
    if (input.selectedIndex < 0) input.selectedIndex = 0;
  }
  typing = false;
  show([...view.keys()].map((key) => byId.get(key)).find(Boolean));
}

// A whole search is one step back, however many keys it took.
function change(isTyped) {
  show();
  if (main.getBoundingClientRect().top < form.getBoundingClientRect().bottom - 1) main.scrollIntoView();
  history[typing && isTyped ? "replaceState" : "pushState"](null, "", address(fields));
  typing = isTyped;
}

// A link to a card keeps the view, but for filters that would hide the card.
document.addEventListener("click", (event) => {
  const card = byId.get(event.target.closest("a")?.getAttribute("href").slice(1));
  if (!card || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  document.querySelector("dialog").close();
  const next = address(card.element.hidden ? ["sort", "descending", "figures"].map(field) : fields, card.id);
  if (next !== location.hash) history.pushState(null, "", next);
  read();
});
form.addEventListener("input", (event) => change(event.target.name === "search"));
form.addEventListener("submit", (event) => event.preventDefault());
// The fields are cleared only after this event.
form.addEventListener("reset", () => setTimeout(change, 0, false));
addEventListener("popstate", read);
document.documentElement.classList.add("scripted");
form.hidden = false;
read();
if (fields.some(valueOf) && !main.querySelector(".marked")) main.scrollIntoView();
