"use strict";

// The weight is read back from the picture, whose opacity is its square root.
async function weightAt(url, column, row) {
  const picture = new Image();
  picture.src = url;
  await picture.decode();
  const pixel = new OffscreenCanvas(1, 1).getContext("2d");
  pixel.drawImage(picture, -column, -row);
  return (pixel.getImageData(0, 0, 1, 1).data[3] / 255) ** 2;
}

for (const attention of document.querySelectorAll(".attention")) {
  const large = attention.querySelector("image");
  const readout = attention.querySelector("output");
  const buttons = attention.querySelectorAll("button");
  const [rows, columns] = [".rows", ".columns"].map((axis) => attention.querySelector(axis).children);

  for (const button of buttons) {
    button.addEventListener("click", () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      large.setAttribute("href", button.querySelector("img").src);
      readout.textContent = button.getAttribute("aria-label");
    });
  }

  async function point(event) {
    const box = large.getBoundingClientRect();
    const index = (share, axis) => Math.max(0, Math.min(axis.length - 1, Math.floor(share * axis.length)));
    const column = index((event.clientX - box.left) / box.width, columns);
    const row = index((event.clientY - box.top) / box.height, rows);
    const percent = Math.round(100 * (await weightAt(large.getAttribute("href"), column, row)));
    readout.textContent = `${rows[row].textContent} → ${columns[column].textContent}: ${percent}%`;
  }
  large.addEventListener("pointermove", point);
  large.addEventListener("pointerdown", point);
}

// Key presses do not leave a frame, so pass this one on: the workbench closes the frame on it.
addEventListener("keydown", ({ key }) => key === "Escape" && parent.postMessage(key, "*"));
