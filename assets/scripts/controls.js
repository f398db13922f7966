// The browser's half of components/controls.py.
(() => {
  const plain = (text) => text.toLowerCase().replace(/['‘’ʼ`´]/g, "").replace(/[\p{P}\s]+/gu, " ");

  // Mantine's own search wants the text in one piece and letter for letter; "utm 10n nad83" should find "NAD83 / UTM zone 10N".
  window.dashMantineFunctions = {
    ...window.dashMantineFunctions,
    everyWord({ options, search, limit }) {
      const words = plain(search).split(" ");
      const matches = (label) => words.every((word) => label.includes(word));
      return options.filter(({ label }) => matches(plain(label))).slice(0, limit);
    },
  };
})();
