// Lists the text on show that is cut off, that lies on other text, or that is too faint to read.
() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const rgba = (colour) => {
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data];
  };
  const luminance = (colour) => {
    const [red, green, blue] = colour.map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const behind = (element) => {
    const colour = rgba(getComputedStyle(element).backgroundColor);
    return colour[3] ? colour : behind(element.parentElement);
  };
  const faults = [];
  const inPlots = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { parentElement: element, data: text } = walker.currentNode;
    if (!text.trim() || !element.checkVisibility({ visibilityProperty: true }) || element.closest(".unseen")) continue;
    const [dark, light] = [rgba(getComputedStyle(element).color), behind(element)].map(luminance).sort((a, b) => a - b);
    if ((light + 0.05) / (dark + 0.05) < 4.5) faults.push(`faint: ${text}`);
    const frame = (element.closest("button, .node, .plot, .run, .card, .figure, dialog") ?? document.body).getBoundingClientRect();
    const range = new Range();
    range.selectNode(walker.currentNode);
    for (const box of range.getClientRects()) {
      const fits = box.left >= frame.left - 1 && box.right <= Math.min(frame.right + 1, innerWidth);
      if (!fits && !element.closest("pre, blockquote")) faults.push(`cut off: ${text}`);
      if (element.closest(".plot")) inPlots.push({ box, text });
    }
  }
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  inPlots.forEach((first, index) => {
    for (const second of inPlots.slice(0, index)) if (overlap(first.box, second.box)) faults.push(`${first.text} lies on ${second.text}`);
  });
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return faults;
}
