// The browser keeps the text from the first key until the server confirms that it is saved. So no update can erase it.
export default {
  template: `
    <q-input ref="input" :model-value="text" @update:model-value="type" @keydown.enter="lines || save()"
      :data-unanswered="isTyping || answered !== sent || undefined"
      :autogrow="lines" :error="!!problem" :error-message="problem || undefined"
      dense outlined stack-label hide-bottom-space no-error-icon spellcheck="false" />`,
  props: { stored: String, answered: Number, problem: String, lines: Boolean, delay: Number },
  emits: ["save"],
  data() {
    return { text: this.stored, sent: 0, isTyping: false };
  },
  mounted() {
    // Quasar reports a blur from a timer, which a quick click on a button would overtake.
    this.$el.addEventListener("focusout", this.save);
    addEventListener("beforeunload", this.save);
  },
  beforeUnmount() {
    removeEventListener("beforeunload", this.save);
  },
  watch: {
    stored() { this.follow(); },
    answered() { this.follow(); },
  },
  methods: {
    select() {
      this.$nextTick(() => this.$refs.input.select());
    },
    type(text) {
      this.text = text;
      this.isTyping = true;
      clearTimeout(this.timer);
      if (this.delay) this.timer = setTimeout(this.save, this.delay);
    },
    save() {
      clearTimeout(this.timer);
      if (!this.isTyping) return;
      this.isTyping = false;
      this.$emit("save", { value: this.text, number: ++this.sent });
    },
    follow() {
      // A text that differs only by its outer spaces is left alone, since the user may be in the middle of it.
      if (!this.isTyping && this.answered === this.sent && this.text.trim() !== this.stored.trim()) this.text = this.stored;
    },
  },
};
