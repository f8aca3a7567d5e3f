// Runs in the page: lists what is cut off, covered or overprinted.

(mayScroll) => {
  const faults = [];
  const name = (element) => `${element.tagName} “${(element.textContent || element.name || element.id).trim().slice(0, 40)}”`;
  const visible = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility() && !element.closest("#swagger"));
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;

  const [page, main] = [document.documentElement, document.querySelector("main")];
  if (page.scrollWidth > innerWidth || main.scrollWidth > main.clientWidth) faults.push("the page is too wide");
  if (page.scrollHeight > innerHeight || (!mayScroll && main.scrollHeight > main.clientHeight)) faults.push("the page is too high");
  if (document.querySelector(".top").offsetHeight > 50) faults.push("the menu takes two lines");

  // Scrolling is allowed where the page offers it, and so the control is first brought into view.
  for (const control of visible("button, .button, input, select, .top a").slice(0, 300)) {
    control.scrollIntoView({ block: "nearest", inline: "nearest" });
    const { left, right, top, bottom } = control.getBoundingClientRect();
    const isOnTop = (x) => control.contains(document.elementFromPoint(x, (top + bottom) / 2));
    if (!isOnTop(left + 3) || !isOnTop(right - 3)) faults.push(`${name(control)} is covered or cut off`);
    for (let box = control.parentElement; box; box = box.parentElement) {
      if ((box.scrollTop || box.scrollLeft) && getComputedStyle(box).overflow === "hidden") faults.push(`${name(control)} is out of reach`);
      box.scrollTo(0, 0);
    }
  }

  const titles = visible(".chart .annotation-text, .chart text[class$=title], .chart .legendtext").filter((text) => text.textContent);
  titles.forEach((title, index) => {
    const under = titles.slice(index + 1).find((other) => overlap(title.getBoundingClientRect(), other.getBoundingClientRect()));
    if (under) faults.push(`${name(title)} is printed over ${name(under)}`);
  });
  return faults;
};
