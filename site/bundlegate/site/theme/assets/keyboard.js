// Lets the keyboard reach what Material leaves to the pointer: the menu's drawer, and wide content.
(() => {
  "use strict";
  const toggle = document.getElementById("__drawer");
  const button = document.querySelector(".md-header__button[for=__drawer]");
  const menu = document.querySelector(".md-sidebar--primary");
  Object.assign(button, { tabIndex: 0, role: "button", ariaLabel: document.currentScript.dataset.label, ariaExpanded: false });

  button.addEventListener("keydown", (event) => {
    if (event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    toggle.click();
  });
  toggle.addEventListener("change", () => {
    button.ariaExpanded = toggle.checked;
    if (toggle.checked) menu.querySelector("a").focus({ preventScroll: true });
  });
  menu.addEventListener("keydown", (event) => {
    if (!toggle.checked) return;
    const links = [...menu.querySelectorAll("a")];
    if (event.key === "Escape") {
      toggle.click();
      button.focus();
    } else if (event.key === "Tab") {
      event.preventDefault();
      links.at((links.indexOf(event.target) + (event.shiftKey ? -1 : 1)) % links.length).focus();
    }
  });

  addEventListener("load", () => {
    for (const wide of document.querySelectorAll(".md-typeset__scrollwrap, pre > code, .scrolls")) {
      if (wide.scrollWidth > wide.clientWidth) wide.tabIndex = 0;
    }
  });
})();
