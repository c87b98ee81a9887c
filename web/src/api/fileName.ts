/** The name in a Content-Disposition header, with `ending` before its suffix. */
export function fileName(disposition: string, ending?: string): string {
  const encodedName = /filename\*=[^']*''([^;]+)/.exec(disposition)?.[1];
  const plainName = /filename="([^"]+)"/.exec(disposition)?.[1];
  const name = encodedName ? decodeURIComponent(encodedName) : (plainName ?? "download");
  return ending ? name.replace(/(\.[^.]*)?$/, `-${ending}$1`) : name;
}
