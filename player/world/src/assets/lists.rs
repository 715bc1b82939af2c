//! The world's lists of assets. Each starts with the main scene's, which never move, and goes on with
//! what the loaded prefabs add. Equal content is listed once.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::sync::Arc;

use cookhouse_formats::animation::{Deformable, JointBoxes};
use cookhouse_formats::game::{Font, Sound};
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::{Artefact, Asset, Manifest, Scene, StoredAsset, write_material};
use cookhouse_formats::scene::IesProfile;
use cookhouse_formats::texture::Texture;
use cookhouse_formats::{ContentHash, FileError, FormatError};

use super::pack_assets::PackAssets;
use super::relocation::{AssetKey, List, Relocation};

/// Where an item is in its list, and how many scenes and prefabs use it.
struct Listing {
    index: u32,
    users: u32,
}

/// The fonts that the world's quads index, and their names.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Fonts {
    /// The fonts. The first is the default.
    pub list: Vec<Arc<Font>>,
    /// The index of the font that each name stands for.
    pub by_name: BTreeMap<String, u32>,
}

/// The assets that the world's nodes and materials index. The materials, images, graphs and light
/// profiles themselves are in the world's [`Scene`].
#[derive(Default)]
pub struct Assets {
    /// Each mesh's header, with the bytes to read its pages from.
    pub meshes: Vec<(Mesh, Artefact)>,
    /// The content of each of `meshes`.
    pub mesh_hashes: Vec<ContentHash>,
    /// The ray-tracing proxy of each of `meshes`, if it was cooked with one.
    pub proxies: Vec<Option<StoredAsset>>,
    /// The textures.
    pub textures: Vec<StoredAsset>,
    /// The meshes that are skinned or morphed.
    pub deformables: Vec<Arc<Deformable>>,
    /// For each of `deformables`, the boxes from which its posed bounds are computed.
    pub(crate) joint_boxes: Vec<Arc<JointBoxes>>,
    /// The fonts.
    pub fonts: Fonts,
    /// The sounds, by name. A prefab's names start with [`crate::Spawned::asset_prefix`].
    pub sounds: BTreeMap<String, (Sound, Artefact)>,
    /// Rises whenever a list that is drawn from changes.
    pub revision: u64,
    /// Rises whenever items are removed, which moves those that prefabs have added.
    pub compactions: u64,
    /// This is empty until the first prefab is added.
    listings: HashMap<AssetKey, Listing>,
    /// The content of the main scene's items, in the order of each list.
    main_contents: HashMap<List, Vec<ContentHash>>,
}

fn contents(assets: &[Asset]) -> Vec<ContentHash> {
    assets.iter().map(|asset| asset.artefact.hash).collect()
}

fn profile_content(profile: &IesProfile) -> ContentHash {
    let bytes = profile.shares.iter().flat_map(|share| share.to_le_bytes());
    ContentHash::of(&bytes.collect::<Vec<u8>>())
}

impl Assets {
    /// Lists the main scene's assets at the indices that they have in its manifest.
    pub(crate) fn of_main(manifest: &Manifest, read: PackAssets) -> Self {
        let mut assets = Self {
            meshes: read.meshes,
            mesh_hashes: contents(&manifest.meshes),
            proxies: read.proxies,
            textures: read.textures,
            main_contents: HashMap::from([
                (List::Meshes, contents(&manifest.meshes)),
                (List::Textures, contents(&manifest.textures)),
                (List::Deformables, contents(&manifest.deformables)),
                (List::Fonts, contents(&manifest.fonts)),
            ]),
            ..Self::default()
        };
        (assets.deformables, assets.joint_boxes) = read.deformables.into_iter().unzip();
        assets.fonts.list = read.fonts;
        let font_indices: Vec<u32> = (0..manifest.fonts.len() as u32).collect();
        assets.add_names("", manifest, &font_indices, &read.sounds);
        assets
    }

    /// The first asset of each name gets that name.
    fn add_names(
        &mut self,
        prefix: &str,
        manifest: &Manifest,
        font_indices: &[u32],
        sounds: &[(Sound, Artefact)],
    ) {
        for (font, &index) in manifest.fonts.iter().zip(font_indices) {
            let name = format!("{prefix}{}", font.name);
            self.fonts.by_name.entry(name).or_insert(index);
        }
        for (asset, sound) in manifest.sounds.iter().zip(sounds) {
            let name = format!("{prefix}{}", asset.name);
            self.sounds.entry(name).or_insert_with(|| sound.clone());
        }
    }

    /// Makes the main scene's items findable by their content, which prefabs need.
    fn index_main(&mut self, scene: &Scene) {
        // Until the first prefab is added, the scene's lists hold only the main scene's items.
        if !self.main_contents.contains_key(&List::Materials) {
            let material = |material| ContentHash::of(&write_material(material));
            let image = |&texture: &u32| self.textures[texture as usize].reference.hash;
            let graph = |code: &String| ContentHash::of(code.as_bytes());
            let scene_contents: [(List, Vec<ContentHash>); 4] = [
                (
                    List::Materials,
                    scene.materials.iter().map(material).collect(),
                ),
                (List::Images, scene.images.iter().map(image).collect()),
                (List::Graphs, scene.graphs.iter().map(graph).collect()),
                (
                    List::Profiles,
                    scene.profiles.iter().map(profile_content).collect(),
                ),
            ];
            self.main_contents.extend(scene_contents);
        }
        for (&list, contents) in &self.main_contents {
            for (index, &content) in (0..).zip(contents) {
                let listing = Listing { index, users: 1 };
                self.listings.entry((list, content)).or_insert(listing);
            }
        }
    }

    /// Counts one more user of an item, and returns its index. If that is `length`, the length of its
    /// list, the item is new and the caller must push it.
    fn intern(&mut self, key: AssetKey, length: usize, relocation: &mut Relocation) -> u32 {
        let listing = self.listings.entry(key).or_insert_with(|| {
            self.revision += 1;
            Listing {
                index: length as u32,
                users: 0,
            }
        });
        listing.users += 1;
        relocation.used.push(key);
        listing.index
    }

    /// Like [`Self::intern`], for one of the scene's lists.
    fn intern_in<T>(
        &mut self,
        key: AssetKey,
        item: T,
        items: &mut Vec<T>,
        relocation: &mut Relocation,
    ) -> u32 {
        let index = self.intern(key, items.len(), relocation);
        if index as usize == items.len() {
            items.push(item);
        }
        index
    }

    /// Fails if a prefab's layers of the image array do not have the shape of those in `scene`.
    pub(crate) fn check_images(
        &self,
        scene: &Scene,
        manifest: &Manifest,
        read: &PackAssets,
    ) -> Result<(), FileError> {
        let (Some(&listed), Some(&new)) = (scene.images.first(), manifest.scene.images.first())
        else {
            return Ok(());
        };
        let listed = self.textures[listed as usize].open(Texture::open)?;
        let stored = &read.textures[new as usize];
        if stored.open(Texture::open)?.shape == listed.shape {
            return Ok(());
        }
        let why = format!(
            "`{}` and the scene's other overlays and decals differ in size; cook them with the same `texture.array_size`",
            manifest.textures[new as usize].library_name
        );
        Err(FormatError::Unlinkable(why).in_file(stored.bytes.path()))
    }

    /// Adds a prefab's assets. Its sounds and fonts are named with `prefix` before their own names.
    pub(crate) fn add(
        &mut self,
        scene: &mut Scene,
        prefix: &str,
        manifest: &Manifest,
        read: &PackAssets,
    ) -> Relocation {
        if self.listings.is_empty() {
            self.index_main(scene);
        }
        let mut relocation = Relocation::default();
        self.add_geometry(manifest, read, &mut relocation);
        self.add_materials(scene, manifest, read, &mut relocation);
        for profile in &manifest.scene.profiles {
            let key = (List::Profiles, profile_content(profile));
            let index = self.intern_in(key, profile.clone(), &mut scene.profiles, &mut relocation);
            relocation.profiles.push(index);
        }
        let mut font_indices = Vec::new();
        for (asset, font) in manifest.fonts.iter().zip(&read.fonts) {
            let key = (List::Fonts, asset.artefact.hash);
            let index = self.intern(key, self.fonts.list.len(), &mut relocation);
            if index as usize == self.fonts.list.len() {
                self.fonts.list.push(font.clone());
            }
            font_indices.push(index);
        }
        self.add_names(prefix, manifest, &font_indices, &read.sounds);
        relocation
    }

    fn add_geometry(
        &mut self,
        manifest: &Manifest,
        read: &PackAssets,
        relocation: &mut Relocation,
    ) {
        for (mesh, asset) in manifest.meshes.iter().enumerate() {
            let content = asset.artefact.hash;
            let index = self.intern((List::Meshes, content), self.meshes.len(), relocation);
            if index as usize == self.meshes.len() {
                self.meshes.push(read.meshes[mesh].clone());
                self.mesh_hashes.push(content);
                self.proxies.push(read.proxies[mesh].clone());
            }
            relocation.meshes.push(index);
        }
        for (asset, (mesh, boxes)) in manifest.deformables.iter().zip(&read.deformables) {
            let key = (List::Deformables, asset.artefact.hash);
            let index = self.intern(key, self.deformables.len(), relocation);
            if index as usize == self.deformables.len() {
                self.deformables.push(mesh.clone());
                self.joint_boxes.push(boxes.clone());
            }
            relocation.deformables.push(index);
        }
    }

    /// Adds the materials, with the textures, images and graphs that they index.
    fn add_materials(
        &mut self,
        scene: &mut Scene,
        manifest: &Manifest,
        read: &PackAssets,
        relocation: &mut Relocation,
    ) {
        let mut textures = Vec::new();
        for texture in &read.textures {
            let key = (List::Textures, texture.reference.hash);
            let index = self.intern(key, self.textures.len(), relocation);
            if index as usize == self.textures.len() {
                self.textures.push(texture.clone());
            }
            textures.push(index);
        }
        for &texture in &manifest.scene.images {
            let key = (List::Images, read.textures[texture as usize].reference.hash);
            let texture = textures[texture as usize];
            let layer = self.intern_in(key, texture, &mut scene.images, relocation);
            relocation.images.push(layer);
        }
        // A graph's code has the numbers of its layers in it, so it is compiled again.
        let mut graphs = Vec::new();
        for graph in &manifest.graphs {
            let Ok(graph) = graph
                .try_map_images(|&layer, _| Ok::<_, Infallible>(relocation.images[layer as usize]));
            let code = graph.compile();
            let key = (List::Graphs, ContentHash::of(code.as_bytes()));
            graphs.push(self.intern_in(key, code, &mut scene.graphs, relocation));
        }
        for stored in &manifest.scene.materials {
            let mut material = stored.clone();
            for slot in material.textures.values_mut() {
                slot.texture = textures[slot.texture as usize];
            }
            for layer in material.images_mut() {
                *layer = relocation.images[*layer as usize];
            }
            material.finish.graph = stored.finish.graph.map(|graph| graphs[graph as usize]);
            let key = (List::Materials, ContentHash::of(&write_material(&material)));
            let index = self.intern_in(key, material, &mut scene.materials, relocation);
            relocation.materials.push(index);
        }
    }

    /// Undoes the counts and the names of [`Self::add`]. Returns whether an item is left without a
    /// user. To free such items, call [`Self::keep_only_main`] and add the other prefabs again.
    pub(crate) fn release(
        &mut self,
        prefix: &str,
        manifest: &Manifest,
        added: &Relocation,
    ) -> bool {
        for font in &manifest.fonts {
            self.fonts.by_name.remove(&format!("{prefix}{}", font.name));
        }
        for sound in &manifest.sounds {
            self.sounds.remove(&format!("{prefix}{}", sound.name));
        }
        let mut has_unused = false;
        for key in &added.used {
            let listing = self.listings.get_mut(key).expect("`add` has listed it");
            listing.users -= 1;
            has_unused |= listing.users == 0;
        }
        has_unused
    }

    /// Removes everything that prefabs have added to the lists.
    pub(crate) fn keep_only_main(&mut self, scene: &mut Scene) {
        let length = |list: List| self.main_contents.get(&list).map_or(0, Vec::len);
        self.meshes.truncate(length(List::Meshes));
        self.mesh_hashes.truncate(length(List::Meshes));
        self.proxies.truncate(length(List::Meshes));
        self.textures.truncate(length(List::Textures));
        self.deformables.truncate(length(List::Deformables));
        self.joint_boxes.truncate(length(List::Deformables));
        let font_count = length(List::Fonts);
        self.fonts.list.truncate(font_count);
        self.fonts
            .by_name
            .retain(|_, index| (*index as usize) < font_count);
        scene.materials.truncate(length(List::Materials));
        scene.images.truncate(length(List::Images));
        scene.graphs.truncate(length(List::Graphs));
        scene.profiles.truncate(length(List::Profiles));
        self.listings = HashMap::new();
        self.revision += 1;
        self.compactions += 1;
    }
}
