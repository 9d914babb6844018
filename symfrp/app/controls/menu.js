// The browser keeps the user's choice until the server confirms that it is saved.
export default {
  template: `
    <q-select :model-value="picked" @update:model-value="save" :options="offered" emit-value map-options
      :multiple="several" :use-chips="several" :use-input="searchable" :fill-input="searchable && !several"
      :hide-selected="searchable && !several" input-debounce="0" @filter="filter" @popup-hide="search = ''"
      :data-unanswered="answered !== sent || undefined" :error="!!problem" :error-message="problem || undefined"
      dense options-dense outlined stack-label hide-bottom-space no-error-icon />`,
  props: { stored: [String, Array], answered: Number, problem: String, choices: Array, several: Boolean, searchable: Boolean },
  emits: ["save"],
  data() {
    return { picked: this.stored, sent: 0, search: "" };
  },
  computed: {
    offered() {
      return this.choices.filter(each => each.label.toLowerCase().includes(this.search));
    },
  },
  watch: {
    stored() { this.follow(); },
    answered() { this.follow(); },
  },
  methods: {
    filter(text, update) {
      update(() => (this.search = text.toLowerCase()));
    },
    save(picked) {
      this.picked = picked;
      this.$emit("save", { value: picked, number: ++this.sent });
    },
    follow() {
      if (this.answered === this.sent) this.picked = this.stored;
    },
  },
};
