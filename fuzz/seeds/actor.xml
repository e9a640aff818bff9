<actor version="1">
  <group>
    <variant name="base" frequency="1">
      <mesh>body.dae</mesh>
      <animations>
        <animation name="idle" file="idle.dae" speed="50" id="a" frequency="2"/>
        <animation name="walk" file="idle.dae" speed="20"/>
        <animation name="attack_ranged" file="idle.dae" speed="100" load="0.2" event="0.6" sound="0.5"/>
      </animations>
      <props>
        <prop actor="stick.xml" attachpoint="loaded-hand"/>
        <prop actor="stick.xml" attachpoint="projectile"/>
      </props>
      <textures><texture name="baseTex" file="skin.png"/></textures>
    </variant>
  </group>
  <group>
    <variant name="idle" frequency="3"><color>10 20 30</color></variant>
    <variant name="walk"><props><prop actor="stick.xml" attachpoint="root" minheight="-1" maxheight="1"/></props></variant>
  </group>
  <material>plain.xml</material>
</actor>
