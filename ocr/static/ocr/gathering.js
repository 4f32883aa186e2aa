// The files in what was dropped, with those of folders at any depth.

const CLUTTER = /^(\.|~\$|Thumbs\.db$|desktop\.ini$)/i;
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

/** A folder's files in the order that a file manager shows, without the system's own. */
export function tidied(files) {
  const path = (file) => file.webkitRelativePath || file.name;
  const wanted = [...files].filter((file) => !CLUTTER.test(file.name));
  return wanted.sort((a, b) => byName(path(a), path(b)));
}

export async function dropped(transfer) {
  // Taken before the first await, after which the browser empties the transfer.
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const taken = items.map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const found = taken.map(async ({ entry, file }) => (entry?.isDirectory ? tidied(await within(entry)) : file));
  return (await Promise.all(found)).flat();
}

async function within(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    // A reader gives a hundred entries at a time.
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    for (const inner of entries) {
      if (!CLUTTER.test(inner.name)) files.push(...(await within(inner)));
    }
  }
}
