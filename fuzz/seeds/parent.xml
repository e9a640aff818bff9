<Entity>
  <Attack><Ranged><RepeatTime>1000</RepeatTime><PrepareTime>600</PrepareTime></Ranged></Attack>
  <Identity><Phenotype datatype="tokens">male female</Phenotype></Identity>
  <UnitMotion><WalkSpeed>2</WalkSpeed><RunMultiplier>1.5</RunMultiplier></UnitMotion>
</Entity>
