// The body of `Page.clipped`: each text with a number that is cut off by its box, its plot or the window.
const [sideways] = arguments;
const NUMBER = /(?<![\p{L}\d_])\d(?:[\d,.]*\d)?[KM]?(?![\p{L}\d_])/gu; // "2,460", but not "CD45"
const SLACK = 1; // pixel
const root = document.querySelector("dialog[open]") ?? document.body;
const found = [];

function isCut(box, holder) {
  const inset = 0.2 * box.height; // a line of text is taller than its digits
  let [top, bottom, left, right] = [box.top + inset, box.bottom - inset, box.left, box.right];
  for (let node = holder; node; node = node.parentElement) {
    const { overflowX, overflowY, position } = getComputedStyle(node);
    const edge = node.getBoundingClientRect();
    if (node.matches(sideways)) [left, right] = [edge.left, edge.right];
    if (overflowX !== "visible" && (left < edge.left - SLACK || right > edge.right + SLACK)) return true;
    if (["auto", "scroll"].includes(overflowY)) [top, bottom] = [edge.top, edge.bottom];
    if (overflowY !== "visible" && (top < edge.top - SLACK || bottom > edge.bottom + SLACK)) return true;
    if (position === "fixed") break;
  }
  return left < -SLACK || right > innerWidth + SLACK || top < -SLACK || bottom > innerHeight + SLACK;
}

const isShown = (node) => node.checkVisibility({ visibilityProperty: true, opacityProperty: true });
const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
while (texts.nextNode()) {
  const { currentNode: text } = texts;
  const holder = text.parentElement;
  // A long name of a sample or a channel may end in an ellipsis. Plotly measures text in an element off the screen.
  if (holder.closest(".name, .axis .dash-dropdown, .unseen, #js-plotly-tester") || !isShown(holder)) continue;
  for (const { index, 0: number } of text.data.matchAll(NUMBER)) {
    const range = new Range();
    range.setStart(text, index);
    range.setEnd(text, index + number.length);
    if ([...range.getClientRects()].some((box) => box.width && isCut(box, holder))) found.push(text.data);
  }
}

const ruler = document.createElement("canvas").getContext("2d");
for (const box of root.querySelectorAll("input[type=text]")) {
  const shown = box.value || box.placeholder;
  if (!isShown(box) || !/^[-−]?[\d.,e+-]+$/.test(shown)) continue;
  const { font, paddingLeft, paddingRight } = getComputedStyle(box);
  ruler.font = font;
  const room = box.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
  if (ruler.measureText(shown).width > room + SLACK) found.push(`#${box.id}: ${shown}`);
}
return [...new Set(found)];
