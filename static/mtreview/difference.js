// What changed between two texts, word by word, as nodes. feedback/corrections/diff.py is the server's.

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const TOKEN = new RegExp(`\\s*(?:(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}\\u200c\\u200d])+|\\S)`, "gu");

// By position in each, how many tokens the rest of the two have in common.
function commonLengths(a, b) {
  const table = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      table[i][j] =
        a[i] === b[j] ? table[i + 1][j + 1] + 1 : Math.max(table[i + 1][j], table[i][j + 1]);
    }
  }
  return table;
}

function marked(tag, text) {
  if (!tag) return [text];
  const element = Object.assign(document.createElement(tag), { textContent: text.trimStart() });
  return [text.match(/^\s*/)[0], element];
}

export function difference(oldText, newText) {
  const [before, after] = [oldText, newText].map((text) => text.match(TOKEN) ?? []);
  const [a, b] = [before, after].map((tokens) => tokens.map((token) => token.trim()));
  const common = commonLengths(a, b);
  const pieces = [];
  const add = (tag, text) => {
    if (pieces.at(-1)?.[0] === tag) pieces.at(-1)[1] += text;
    else pieces.push([tag, text]);
  };
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      add("", j ? after[j] : before[i]);
      i++;
      j++;
    } else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) {
      add("del", before[i++]);
    } else {
      add("ins", after[j++]);
    }
  }
  return pieces.flatMap(([tag, text]) => marked(tag, text));
}
