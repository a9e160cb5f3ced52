<flow format="1" name="edit-note" description="Downloads the note, adds a line to it in a text editor, and uploads it">
  <param name="line" example="Checked"/>
  <param name="file" default="note.txt"/>
  <open url="https://notes.example/"/>
  <download role="link" name="Download the note" path="{{ file }}"/>
  <goal name="Edit it">
    <open command="mousepad --disable-server {{ file }}" virtual="true"/>
    <type role="textbox" value="{{ line }}" on="desktop"/>
    <menu path="File > Save" effect="write"/>
    <menu path="File > Quit">
      <expect exited="true"/>
    </menu>
  </goal>
  <upload name="Note" file="{{ file }}"/>
  <click role="button" name="Upload" effect="write">
    <expect text="Uploaded"/>
  </click>
</flow>
