// What a search means. A graph is a row of data.names, and then the parents of each node, hidden ones last.
const places = data.names.map((names) => new Map(names.map((name, v) => [name, v])));
const known = new Set(data.names.flat());
const INDEPENDENT = /_\|\|?_|[⊥⟂]+|[⫫╨]/u;
const TOKEN = new RegExp(String.raw`"(?:[^"\\]|\\.)*"|${INDEPENDENT.source}|\||(?:(?!${INDEPENDENT.source})[^\s,|{}"])+|"`, "gu");

// The node that a word stands for: itself, or the only one that differs from it in case.
function node(word) {
  if (known.has(word)) return word;
  try {
    if (word.startsWith('"')) return known.has((word = JSON.parse(word))) ? word : undefined;
  } catch {
    return undefined;
  }
  const alike = [...known].filter((name) => name.toLowerCase() === word.toLowerCase());
  return alike.length === 1 ? alike[0] : undefined;
}

// d-separation: no path joins a to b in the moral graph of the ancestors, once `given` is taken out.
function separates(parents, a, b, given) {
  const ancestors = new Set([...a, ...b, ...given]);
  const families = parents.map(() => []);
  for (const v of ancestors) {
    const family = [v, ...parents[v]];
    for (const u of family) ancestors.add(u), families[u].push(family);
  }
  const reached = new Set(a);
  for (const v of reached) {
    for (const family of families[v]) for (const u of family.splice(0)) if (!given.includes(u)) reached.add(u);
  }
  return !b.some((v) => reached.has(v));
}

// A test of a card, which passes if one of its graphs has all these nodes and `holds` of them.
const inSomeGraph = (sets, holds) => (card) =>
  card.graphs.some(([row, ...parents]) => {
    const found = sets.map((names) => names.map((name) => places[row].get(name)));
    return !found.flat().includes(undefined) && holds(parents, ...found);
  });

function independence(words) {
  const sets = [[]];
  let marks = "";
  for (const word of words) {
    if (word.startsWith('"') || !(word === "|" || INDEPENDENT.test(word))) sets.at(-1).push(word);
    else sets.push([]), (marks += word === "|" ? "|" : "⊥");
  }
  if (!["⊥", "⊥|"].includes(marks) || !sets[0].length || !sets[1].length) return "write a ⊥ b | c, d";
  const stranger = sets.flat().find((word) => node(word) === undefined);
  if (stranger !== undefined) return `no observed node is called ${stranger}`;
  const [a, b, given = []] = sets.map((some) => [...new Set(some.map(node))]);
  if (new Set([...a, ...b, ...given]).size < a.length + b.length + given.length) return "a node is in two of the sets";
  return inSomeGraph([a, b, given], separates);
}

// A test of a card, or else a string that says what is wrong with the text.
function query(text, cards) {
  if (!text) return () => true;
  if (known.has(text)) return inSomeGraph([[text]], () => true);
  if (cards.some((card) => card.id === text)) return (card) => card.id === text;
  if (cards.some((card) => card.members.includes(text))) return (card) => card.members.includes(text);
  const words = text.match(TOKEN) ?? [];
  if (words.some((word) => !word.startsWith('"') && INDEPENDENT.test(word))) return independence(words);
  const names = node(text) === undefined ? words.map(node) : [node(text)];
  if (names.length && !names.includes(undefined)) return inSomeGraph([names], () => true);
  // The start of an id, or whole words of a member's name.
  const literal = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const inside = String.raw`(?<=[\p{L}\p{N}])[\p{L}\p{N}]`;
  const whole = new RegExp(`(?!${inside})${literal}(?!${inside})`, "iu");
  return (card) =>
    (text.includes("-") && card.id.startsWith(text.toLowerCase())) || card.members.some((name) => whole.test(name));
}
