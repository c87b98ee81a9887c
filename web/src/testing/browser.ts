// What the app's modules expect of a browser when they are loaded. `npm test` puts this before every test file.

function emptyStorage() {
  const values = new Map<string, string>();
  return {
    getItem: (key: string) => values.get(key) ?? null,
    setItem: (key: string, value: string) => void values.set(key, value),
    removeItem: (key: string) => void values.delete(key),
  };
}

const globals = {
  sessionStorage: emptyStorage(),
  localStorage: emptyStorage(),
  location: new URL("http://entropick.test/"),
  addEventListener: () => {},
};

for (const [name, value] of Object.entries(globals)) Object.defineProperty(globalThis, name, { value });
