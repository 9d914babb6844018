// A box for each item. The browser keeps a tick until the server confirms that it is saved.
export default {
  template: `
    <div class="ticks" :data-unanswered="answered !== sent || undefined">
      <div v-if="searchable" class="line">
        <q-input v-model="search" label="Find a study" class="grow" dense outlined stack-label />
        <q-btn label="Tick these" @click="save(found, true)" dense flat no-caps color="primary" />
        <q-btn label="Untick these" @click="save(found, false)" dense flat no-caps color="primary" />
      </div>
      <label v-for="item in found" :key="item.name" class="tick">
        <input type="checkbox" :checked="pending.get(item.name) ?? item.ticked" @change="save([item], $event.target.checked)">
        <span class="grow" :title="item.name">{{ item.name }}</span><span v-if="item.note" class="hint">{{ item.note }}</span>
      </label>
    </div>`,
  props: { stored: Array, answered: Number, searchable: Boolean },
  emits: ["save"],
  data() {
    return { pending: new Map(), sent: 0, search: "" };
  },
  computed: {
    found() {
      return this.stored.filter(each => each.name.toLowerCase().includes(this.search.toLowerCase()));
    },
  },
  watch: {
    answered() {
      if (this.answered === this.sent) this.pending.clear();
    },
  },
  methods: {
    save(items, ticked) {
      for (const item of items) this.pending.set(item.name, ticked);
      this.$emit("save", { value: { names: items.map(each => each.name), ticked }, number: ++this.sent });
    },
  },
};
