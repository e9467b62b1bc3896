// The labels, the predictions and the report, as files.
import { $, html, say } from "./dom.js";
import { request } from "./server.js";

async function download(name) {
  const [error, note] = [$("#download .error"), $("#download [role=status]")];
  say(error, null);
  say(note, `Preparing ${name} from all labels so far. You can close this and go on.`);
  try {
    const href = URL.createObjectURL(await (await request(`download/${name}`)).blob());
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    say(note, `${name} is in your downloads.`);
  } catch (failure) {
    say(note, null);
    say(error, failure.message);
    showDownloads();
  }
}

export const showDownloads = () => $("#download").showModal();

for (const button of document.querySelectorAll("[data-file]")) button.onclick = () => download(button.dataset.file);
