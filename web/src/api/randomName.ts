/** `crypto.randomUUID` is missing on a page that came by plain HTTP. */
export const randomName = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
