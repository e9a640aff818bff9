<Entity parent="parent">
  <Identity><Phenotype datatype="tokens">-female</Phenotype></Identity>
  <UnitMotion><WalkSpeed op="mul">1.2</WalkSpeed></UnitMotion>
  <VisualActor><Actor>a.xml</Actor></VisualActor>
</Entity>
