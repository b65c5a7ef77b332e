<View>
  <Text name="task" value="$task"/>
  <Header value="⟦Brackets⟧ mark what differs, and are no part of the text. A long text is cut short, and then follows whole in a grey box." size="5"/>
  {% for slot in slots %}
  <View style="margin-top: 1.5em; border-top: 1px solid gray">
    <Header value="Item {{ slot }} of {{ slots | length }}" size="3"/>
    <Header value="Label" size="5"/>
    <Text name="label_{{ slot }}" value="$label_{{ slot }}"/>
    <Text name="partner_{{ slot }}" value="$partner_{{ slot }}"/>
    <Header value="Original" size="5"/>
    <Text name="original_{{ slot }}" value="$original_{{ slot }}"/>
    <Header value="Changed" size="5"/>
    <Text name="variant_{{ slot }}" value="$variant_{{ slot }}"/>
    <View style="max-height: 10em; overflow-y: auto; background: rgba(128, 128, 128, 0.12)">
      <Text name="whole_{{ slot }}" value="$whole_{{ slot }}"/>
    </View>
    {% for question, wording in questions.items() %}
    <Header value="{{ wording }}" size="5"/>
    <Choices name="{{ question }}_{{ slot }}" toName="variant_{{ slot }}" choice="single-radio" showInline="true" required="true" requiredMessage="Item {{ slot }} lacks an answer to question {{ loop.index }}.">
      {% for caption in choices.values() %}
      <Choice value="{{ caption }}"/>
      {% endfor %}
    </Choices>
    {% endfor %}
  </View>
  {% endfor %}
</View>
