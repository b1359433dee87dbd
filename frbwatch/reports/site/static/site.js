// Ages come from the reader's clock, so that a report that has stopped being updated looks old.
const DAY_MS = 86_400_000;

for (const time of document.querySelectorAll("time[data-age]")) {
  const days = Math.floor((Date.now() - Date.parse(time.dateTime)) / DAY_MS);
  if (days >= 2) {
    const age = document.createElement("span");
    age.className = "age";
    age.textContent = `${days} days ago`;
    time.after(" ", age);
  }
}

// A page that has not changed is not written again, so the report's date is in a file of its own.
document.getElementById("written")?.append(` on ${window.written.slice(0, 16).replace("T", " ")} UTC`);

const stale = document.getElementById("stale");
const daysOld = Math.floor((Date.now() - Date.parse(window.written)) / DAY_MS);
if (daysOld >= 2) {
  stale.textContent = `This report was written ${daysOld} days ago. If it should be nightly, the service has stopped.`;
  stale.hidden = false;
  // That nothing was broken then says nothing of now.
  document.querySelector("#health:not(.troubled) h2")?.replaceChildren(`Nothing was broken ${daysOld} days ago`);
}
